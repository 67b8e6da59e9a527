#include "formats/container.hpp"

#include <weft/error.hpp>

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <sstream>
#include <string_view>

#include "formats/bytes.hpp"

namespace weft::formats {
namespace {

using namespace std::string_view_literals;

/// The first directory of a TIFF, a BigTIFF, or an EXIF block, which is a TIFF too.
class TiffTags {
 public:
  enum Tag : std::uint16_t {
    bits_per_sample = 258,
    photometric = 262,
    orientation = 274,
    samples_per_pixel = 277,
    planar_configuration = 284,
    extra_samples = 338,
    sample_format = 339,
  };

  static constexpr std::size_t short_type = 3;

  explicit TiffTags(std::string_view content)
      : bytes_{content, content.starts_with("MM")}, word_(bytes_.number(2, 2) == 43 ? 8 : 4) {}

  /// The first value of a tag of 16-bit numbers.
  [[nodiscard]] std::size_t get(Tag tag, std::size_t otherwise) const {
    const auto at = find(tag);
    return at ? bytes_.number(*at, 2) : otherwise;
  }

  void set_to_one(Tag tag, std::string& content) const {
    if (const auto at = find(tag); at && !bytes_.text(*at, 2).empty()) {
      content[*at] = bytes_.big_endian ? 0 : 1;
      content[*at + 1] = bytes_.big_endian ? 1 : 0;
    }
  }

  /// The place of the next directory follows the last entry.
  [[nodiscard]] bool has_next() const {
    const std::size_t at = entry_at(entries());
    return at <= bytes_.all.size() - word_ && bytes_.number(at, word_) != 0;
  }

 private:
  [[nodiscard]] std::size_t directory() const { return bytes_.number(word_, word_); }
  [[nodiscard]] std::size_t count_size() const { return word_ == 8 ? 8 : 2; }
  [[nodiscard]] std::size_t entries() const { return bytes_.number(directory(), count_size()); }
  [[nodiscard]] std::size_t entry_at(std::size_t i) const {
    return directory() + count_size() + i * (4 + 2 * word_);
  }

  [[nodiscard]] std::optional<std::size_t> find(Tag tag) const {
    for (std::size_t i = 0; i < entries(); ++i) {
      const std::size_t entry = entry_at(i);
      if (bytes_.number(entry, 2) != tag || bytes_.number(entry + 2, 2) != short_type) continue;
      const std::size_t value = entry + 4 + word_;
      return bytes_.number(entry + 4, word_) <= word_ / 2 ? value : bytes_.number(value, word_);
    }
    return std::nullopt;
  }

  Bytes bytes_;
  std::size_t word_;
};

/// Damaged metadata is no reason to refuse sound pixels: viewers show them upright too.
int orientation_in(std::string_view exif) {
  if (exif.starts_with("Exif\0\0"sv)) exif.remove_prefix(6);
  try {
    const std::size_t orientation = TiffTags(exif).get(TiffTags::orientation, 1);
    return orientation >= 1 && orientation <= 8 ? static_cast<int>(orientation) : 1;
  } catch (const Truncated&) {
    return 1;
  }
}

/// libjpeg fills what is missing with grey and calls that success, so look for the end marker.
Container inspect_jpeg(const Bytes& bytes) {
  constexpr std::size_t app1 = 0xE1;
  constexpr std::size_t first_restart = 0xD0;
  constexpr std::size_t end_of_image = 0xD9;
  Container container;
  for (std::size_t at = 2;;) {
    at = bytes.all.find('\xFF', at);
    if (at == std::string_view::npos) throw Truncated();
    const std::size_t marker = bytes.number(++at, 1);
    if (marker == end_of_image) return container;
    const bool has_no_length =
        marker <= 1 || marker == 0xFF || (marker >= first_restart && marker < end_of_image);
    if (has_no_length) continue;
    const std::string_view segment = bytes.text(at + 1, bytes.number(at + 1, 2));
    if (marker == app1 && segment.size() > 2 && segment.substr(2).starts_with("Exif")) {
      container.orientation = orientation_in(segment.substr(2));
    }
    at += 1 + segment.size();
  }
}

Container inspect_png(const Bytes& bytes) {
  Container container;
  for (std::size_t at = 8; bytes.text(at + 4, 4) != "IEND";) {
    const std::string_view type = bytes.text(at + 4, 4);
    const std::string_view chunk = bytes.text(at + 8, bytes.number(at, 4));
    if (type == "eXIf") container.orientation = orientation_in(chunk);
    if (type == "tRNS") container.has_alpha = true;
    at += 12 + chunk.size();
  }
  return container;
}

Container inspect_webp(const Bytes& bytes) {
  Container container;
  for (std::size_t at = 12; at < 8 + bytes.number(4, 4);) {
    const std::string_view chunk = bytes.text(at + 8, bytes.number(at + 4, 4));
    if (bytes.text(at, 4) == "EXIF") container.orientation = orientation_in(chunk);
    at += 8 + chunk.size() + chunk.size() % 2;
  }
  return container;
}

Container inspect_tiff(std::string& content) {
  const TiffTags tags(content);
  const std::size_t samples = tags.get(TiffTags::samples_per_pixel, 1);
  const std::size_t bits = tags.get(TiffTags::bits_per_sample, 1);
  const bool is_float = tags.get(TiffTags::sample_format, 1) == 3;
  if (is_float && bits != 32 && (bits != 64 || samples > 1)) {
    throw Error(concat("OpenCV cannot read its ", bits, "-bit floats; save it with 32"));
  }
  if (bits > 16 && !is_float &&
      (bits != 32 || samples > 1 || tags.get(TiffTags::sample_format, 1) != 2)) {
    throw Error(
        concat("OpenCV cannot read its ", bits, "-bit integers; save it as floats, or as .npy"));
  }
  if (bits > 8) {
    // OpenCV takes the samples of a deep TIFF as they come, whatever they mean.
    const std::size_t photometric = tags.get(TiffTags::photometric, 1);
    const bool is_grey = photometric == 1 && samples == 1;
    const bool is_rgb = photometric == 2 || photometric == 32845 /* LogLuv */;
    if (!(is_grey || is_rgb) || (samples > 1 && tags.get(TiffTags::planar_configuration, 1) != 1)) {
      throw Error(
          "a TIFF of more than 8 bits must be grey, or interleaved RGB or RGBA; save it so");
    }
  }
  const Container container{.orientation = orientation_in(content),
                            .has_alpha = tags.get(TiffTags::extra_samples, 0) != 0,
                            .is_premultiplied = tags.get(TiffTags::extra_samples, 0) == 1,
                            .has_more_pages = tags.has_next()};
  tags.set_to_one(TiffTags::orientation, content);
  // If alpha is said to be applied already, libtiff does not multiply the colours by it.
  tags.set_to_one(TiffTags::extra_samples, content);
  return container;
}

Container inspect_netpbm(std::string_view content) {
  std::istringstream header{std::string(content.substr(2, 4096))};
  int number = 0;
  for (int field = 0; field < 3; ++field) {  // Width, height, white.
    for (std::string comment; (header >> std::ws).peek() == '#';) std::getline(header, comment);
    header >> number;
  }
  // OpenCV stretches samples of one byte, but only those that are written as text.
  const bool stretched = content[1] <= '3' && number < 256;
  return {.white = stretched || number == 255 || number == 65535 ? 0 : number};
}

/// Which of them a file is, as far as the inspection differs.
enum class Signature : std::uint8_t { none, jpeg, png, webp, tiff, netpbm, other };

Signature signature_of(std::string_view content) {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> signatures) {
    return std::ranges::any_of(signatures, [&](auto start) { return content.starts_with(start); });
  };
  using enum Signature;
  if (content.starts_with("\xFF\xD8")) return jpeg;
  if (content.starts_with("\x89PNG")) return png;
  if (content.starts_with("RIFF") && content.substr(0, 12).ends_with("WEBP")) return webp;
  if (starts_with_any({"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return tiff;
  if (starts_with_any({"P2", "P3", "P5", "P6"})) return netpbm;
  if (starts_with_any({"BM", "P1", "P4", "PF", "Pf", "v/1\x01", "#?R", "\0\0\0\x0CjP"sv})) {
    return other;
  }
  return none;
}

}  // namespace

void declare_alpha(std::string& tiff) {
  const Bytes bytes{tiff, tiff.starts_with("MM")};
  const auto encoded = [&](std::size_t value, std::size_t size) {
    std::string digits = little_endian(value, size);
    if (bytes.big_endian) std::ranges::reverse(digits);
    return digits;
  };
  constexpr std::size_t unassociated = 2;
  const std::size_t old_directory = bytes.number(4, 4);
  const std::size_t count = bytes.number(old_directory, 2);
  std::map<std::size_t, std::string> entries;  // They must be in the order of their tags.
  for (std::size_t at = old_directory + 2; at < old_directory + 2 + 12 * count; at += 12) {
    entries[bytes.number(at, 2)] = bytes.text(at + 2, 10);
  }
  entries[TiffTags::extra_samples] =
      encoded(TiffTags::short_type, 2) + encoded(1, 4) + encoded(unassociated, 2) + encoded(0, 2);

  // A new directory at the end takes the old one's place.
  tiff.resize(tiff.size() + tiff.size() % 2);
  tiff.replace(4, 4, encoded(tiff.size(), 4));
  tiff += encoded(entries.size(), 2);
  for (const auto& [tag, rest] : entries) tiff.append(encoded(tag, 2)).append(rest);
  tiff += encoded(0, 4);
}

bool is_image(std::string_view content) { return signature_of(content) != Signature::none; }

Container inspect(std::string& content) {
  if (content.empty()) throw Error("it is empty");
  const Signature signature = signature_of(content);
  if (signature == Signature::jpeg) return inspect_jpeg({content});
  if (signature == Signature::png) return inspect_png({content});
  if (signature == Signature::webp) return inspect_webp({content, false});
  if (signature == Signature::tiff) return inspect_tiff(content);
  if (signature == Signature::netpbm) return inspect_netpbm(content);
  if (signature == Signature::other) return {};
  throw Error(
      "it is not a PNG, JPEG, TIFF, WebP, BMP, Netpbm, OpenEXR, Radiance or JPEG 2000 image; "
      "convert it");
}

}  // namespace weft::formats
