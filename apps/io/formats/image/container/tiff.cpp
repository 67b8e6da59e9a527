#include "formats/image/container/tiff.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <set>
#include <vector>

#include "files/bytes.hpp"

namespace weft::formats {
namespace {

enum Tag : std::uint16_t {
  subfile_type = 254,
  image_width = 256,
  image_length = 257,
  bits_per_sample = 258,
  photometric = 262,
  image_description = 270,
  orientation = 274,
  samples_per_pixel = 277,
  x_resolution = 282,
  planar_configuration = 284,
  resolution_unit = 296,
  extra_samples = 338,
  sample_format = 339,
  image_depth = 32997,
  gdal_no_data = 42113,
};

constexpr std::size_t short_type = 3;

/// A directory of a TIFF or a BigTIFF.
class Directory {
 public:
  /// Opens the file's first directory.
  explicit Directory(std::string_view content)
      : bytes_{content, content.starts_with("MM")},
        word_(bytes_.number(2, 2) == 43 ? 8 : 4),
        start_(bytes_.number(word_, word_)) {}

  [[nodiscard]] std::size_t start() const { return start_; }

  /// The place of the next directory follows the last entry.
  [[nodiscard]] std::optional<Directory> next() const {
    const std::size_t at = entry_at(entries());
    Directory following = *this;
    following.start_ = at <= bytes_.all.size() - word_ ? bytes_.number(at, word_) : 0;
    return following.start_ != 0 ? std::optional(following) : std::nullopt;
  }

  [[nodiscard]] std::vector<std::size_t> tags() const {
    std::vector<std::size_t> all;
    for (const auto& [tag, entry] : raw_entries()) all.push_back(tag);
    return all;
  }

  /// The first value of a tag of whole numbers, or the numerator of a fraction.
  [[nodiscard]] std::size_t get(Tag tag, std::size_t otherwise) const {
    const auto field = find(tag);
    return field ? bytes_.number(field->at, field->number_size) : otherwise;
  }

  [[nodiscard]] std::string_view text(Tag tag) const {
    const auto field = find(tag);
    return field ? bytes_.all.substr(std::min(field->at, bytes_.all.size()), field->count) : "";
  }

  void set_to_one(Tag tag, std::string& content) const {
    if (const auto field = find(tag)) put(1, field->at, field->number_size, content);
  }

  void make_first(std::string& content) const { put(start_, word_, word_, content); }

  /// Encodes a number in the file's byte order.
  [[nodiscard]] std::string encoded(std::size_t value, std::size_t size) const {
    std::string digits = little_endian(value, size);
    if (bytes_.big_endian) std::ranges::reverse(digits);
    return digits;
  }

  /// Each tag's entry, without the tag itself.
  [[nodiscard]] std::map<std::size_t, std::string> raw_entries() const {
    std::map<std::size_t, std::string> all;
    for (std::size_t i = 0; i < entries(); ++i) {
      all[bytes_.number(entry_at(i), 2)] = bytes_.text(entry_at(i) + 2, 2 + 2 * word_);
    }
    return all;
  }

 private:
  struct Field {
    std::size_t at, count, number_size;
  };

  [[nodiscard]] std::size_t count_size() const { return word_ == 8 ? 8 : 2; }
  [[nodiscard]] std::size_t entries() const { return bytes_.number(start_, count_size()); }
  [[nodiscard]] std::size_t entry_at(std::size_t i) const {
    return start_ + count_size() + i * (4 + 2 * word_);
  }

  [[nodiscard]] std::optional<Field> find(Tag tag) const {
    constexpr std::size_t fraction_type = 5;
    constexpr std::size_t long8_type = 16;
    for (std::size_t i = 0; i < entries(); ++i) {
      const std::size_t entry = entry_at(i);
      if (bytes_.number(entry, 2) != tag) continue;
      const std::size_t type = bytes_.number(entry + 2, 2);
      const std::size_t count = bytes_.number(entry + 4, word_);
      const std::size_t size = type < short_type    ? 1
                               : type == short_type ? 2
                               : type == long8_type ? 8
                                                    : 4;
      const bool is_inline = count <= word_ / (type == fraction_type ? 8 : size);
      const std::size_t value = entry + 4 + word_;
      return Field{is_inline ? value : bytes_.number(value, word_), count, size};
    }
    return std::nullopt;
  }

  void put(std::size_t value, std::size_t at, std::size_t size, std::string& content) const {
    std::ranges::copy(encoded(value, bytes_.text(at, size).size()), &content[at]);
  }

  Bytes bytes_;
  std::size_t word_;
  std::size_t start_;
};

/// The directories that are not thumbnails or overviews, or else the first one.
std::vector<Directory> pages_of(std::string_view content) {
  std::vector<Directory> pages;
  std::set<std::size_t> seen;  // The chain of a damaged file may have a loop.
  for (std::optional<Directory> directory(content);
       directory && seen.insert(directory->start()).second; directory = directory->next()) {
    if (directory->get(subfile_type, 0) % 2 == 0) pages.push_back(*directory);
  }
  if (pages.empty()) pages.emplace_back(content);
  return pages;
}

/// ImageJ and tifffile may store a stack behind a single directory, and say so in its description.
Index described_pages(const Directory& first) {
  const std::string description(first.text(image_description));
  const auto number_after = [&](std::string_view key) -> Index {
    const std::size_t at = description.find(key);
    return at == std::string::npos ? 1 : std::strtol(&description[at + key.size()], nullptr, 10);
  };
  if (description.starts_with("ImageJ=")) return number_after("\nimages=");
  return description.find("\"truncated\": true") != std::string::npos ? number_after("\"shape\": [")
                                                                      : 1;
}

void require_readable(const Directory& page) {
  const std::size_t samples = page.get(samples_per_pixel, 1);
  const std::size_t bits = page.get(bits_per_sample, 1);
  const bool is_float = page.get(sample_format, 1) == 3;
  if (is_float && bits != 32 && (bits != 64 || samples > 1)) {
    throw Error(concat("OpenCV cannot read its ", bits, "-bit floats; save it with 32"));
  }
  if (bits > 16 && !is_float && (bits != 32 || samples > 1 || page.get(sample_format, 1) != 2)) {
    throw Error(
        concat("OpenCV cannot read its ", bits, "-bit integers; save it as floats, or as .npy"));
  }
  if (page.get(image_depth, 1) > 1) {
    throw Error("OpenCV cannot read a volume that is stored as one page; save it as .npy");
  }
  if (bits > 8) {
    // OpenCV takes the samples of a deep TIFF as they come, whatever they mean.
    const std::size_t kind = page.get(photometric, 1);
    const bool is_grey = kind == 1 && samples == 1;
    const bool is_rgb = kind == 2 || kind == 32845 /* LogLuv */;
    if (!(is_grey || is_rgb) || (samples > 1 && page.get(planar_configuration, 1) != 1)) {
      throw Error(
          "a TIFF of more than 8 bits must be grey, or interleaved RGB or RGBA; save it so");
    }
  }
}

/// Names metadata that a rewritten file would lose. It is empty if the page says only how its
/// pixels are stored, and which program wrote them.
std::string metadata_in(const Directory& page) {
  constexpr auto of_storage =
      std::to_array<std::size_t>({254, 255, 256, 257, 258, 259, 262, 266, 273, 274, 277, 278, 279,
                                  282, 283, 284, 296, 297, 305, 317, 322, 323, 324, 325, 338, 339});
  const std::size_t kind = page.get(photometric, 1);
  if (kind == 5) return "its CMYK inks";
  if (kind > 2) return "its palette or colour space";
  if (const std::size_t bits = page.get(bits_per_sample, 1); bits % 8 != 0) {
    return concat("its depth of ", bits, " bits");
  }
  if (page.get(x_resolution, 1) > 1 ||
      (page.get(x_resolution, 0) > 0 && page.get(resolution_unit, 1) > 1)) {
    return "its resolution";
  }
  // tifffile describes every array by its shape.
  const std::string_view description = page.text(image_description);
  const bool is_only_shape =
      description.starts_with("{\"shape\":") && std::ranges::count(description, ':') == 1;
  for (const std::size_t tag : page.tags()) {
    if (tag == image_description && is_only_shape) continue;
    if (std::ranges::count(of_storage, tag) == 0) return concat("its metadata, such as tag ", tag);
  }
  return "";
}

}  // namespace

int orientation_in(std::string_view exif) {
  if (exif.starts_with(std::string_view("Exif\0\0", 6))) exif.remove_prefix(6);
  try {
    const std::size_t found = Directory(exif).get(orientation, 1);
    return found >= 1 && found <= 8 ? static_cast<int>(found) : 1;
  } catch (const Truncated&) {
    return 1;  // Intact pixels are worth reading even so.
  }
}

Container inspect_tiff(std::string& content, Index page) {
  const std::vector<Directory> pages = pages_of(content);
  const bool has_other_directories = Directory(content).next().has_value();
  const Directory& chosen = pages[page < std::ssize(pages) ? page : 0];
  require_readable(chosen);
  chosen.make_first(content);

  constexpr std::size_t undeclared = 3;  // Otherwise 0 is a band, and 1 and 2 are kinds of alpha.
  const std::size_t extra = chosen.get(extra_samples, undeclared);
  const std::size_t samples = chosen.get(samples_per_pixel, 1);
  const std::size_t kind = chosen.get(photometric, 1);
  const auto side = [&](Tag tag) {
    return std::min<Index>(chosen.get(tag, 0) % (1UL << 32U), 1 << 20);
  };
  Container container{.orientation = orientation_in(content),
                      .has_alpha = extra == 1 || extra == 2,
                      .is_premultiplied = extra == 1,
                      .has_fourth_band = kind == 2 && samples == 4 && extra == 0,
                      .pages = std::max(std::ssize(pages), described_pages(pages[0])),
                      .readable_pages = std::ssize(pages),
                      .decoded_bytes = side(image_width) * side(image_length)};
  if (const std::string text(chosen.text(gdal_no_data)); !text.empty()) {
    container.no_data = std::strtod(text.c_str(), nullptr);
  }
  if (kind <= 1 && samples > 1)
    container.unread = concat("the last ", samples - 1, " of its ", samples, " bands");
  if (has_other_directories) container.note_metadata("its other pages");
  container.note_metadata(metadata_in(chosen));

  chosen.set_to_one(orientation, content);
  // If alpha is said to be applied already, libtiff does not multiply the colours by it.
  chosen.set_to_one(extra_samples, content);
  return container;
}

void declare_fourth_channel(std::string& tiff, bool is_alpha) {
  const Directory old(tiff);
  std::map<std::size_t, std::string> entries = old.raw_entries();  // In the order of their tags.
  entries[extra_samples] = old.encoded(short_type, 2) + old.encoded(1, 4) +
                           old.encoded(is_alpha ? 2 : 0, 2) + old.encoded(0, 2);

  // A new directory at the end takes the old one's place.
  tiff.resize(tiff.size() + tiff.size() % 2);
  tiff.replace(4, 4, old.encoded(tiff.size(), 4));
  tiff += old.encoded(entries.size(), 2);
  for (const auto& [tag, rest] : entries) tiff.append(old.encoded(tag, 2)).append(rest);
  tiff += old.encoded(0, 4);
}

}  // namespace weft::formats
