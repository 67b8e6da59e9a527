#include "formats/image/png/codec/chunks.hpp"

#include <isa-l/crc.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>

#include "files/text.hpp"
#include "image/colour/colour.hpp"

namespace weft::formats {
namespace {

constexpr double metres_per_inch = 0.0254;
constexpr std::string_view xmp_keyword("XML:com.adobe.xmp\0", 18);

/// They describe the colours, the shape of a pixel or the subject, so an edit leaves them true.
constexpr std::array<std::string_view, 10> copied_types{"sRGB", "gAMA", "cHRM", "cICP", "mDCV",
                                                        "cLLI", "pHYs", "tEXt", "zTXt", "iTXt"};

const Bytef* bytes_of(std::string_view text) { return reinterpret_cast<const Bytef*>(text.data()); }

/// Empty if the data is damaged, or larger than any real metadata.
std::string inflated(std::string_view packed) {
  for (uLongf room = 1 << 16; room <= 1 << 26; room *= 4) {
    std::string text(room, '\0');
    uLongf size = room;
    const int status =
        uncompress(reinterpret_cast<Bytef*>(text.data()), &size, bytes_of(packed), packed.size());
    if (status == Z_OK) return text.substr(0, size);
    if (status != Z_BUF_ERROR) break;
  }
  return {};
}

std::string deflated(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, bytes_of(text), text.size()) != Z_OK)
    throw std::bad_alloc();
  return packed.substr(0, size);
}

/// What follows the first zero byte, and `skipped` more.
std::string_view after_name(std::string_view content, std::size_t skipped = 0) {
  const std::size_t end = content.find('\0');
  return end < content.size() ? content.substr(std::min(end + 1 + skipped, content.size())) : "";
}

/// In an iTXt chunk, the text follows a keyword, two flags, a language and a translated keyword.
std::string text_of(std::string_view type, std::string_view content) {
  if (type == "tEXt") return std::string(after_name(content));
  if (type == "zTXt") return inflated(after_name(content, 1));
  const std::string_view text = after_name(after_name(after_name(content, 2)));
  return after_name(content).starts_with('\1') ? inflated(text) : std::string(text);
}

/// ImageMagick and GIMP write EXIF data as text: an empty line, a name, a size, and then lines of
/// hexadecimal digits.
std::string exif_from_text(std::string text) {
  for (int line = 0; line < 3; ++line) text.erase(0, text.find('\n') + 1);
  std::erase(text, '\n');
  try {
    return from_hex(lower_case(text));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

void add_chunk(std::string& file, std::string_view type, std::span<const std::string> pieces) {
  std::size_t size = 0;
  for (const std::string& piece : pieces) size += piece.size();
  file.append(big_endian(size)).append(type);
  std::uint32_t checksum = crc32_gzip_refl(0, bytes_of(type), type.size());
  for (const std::string& piece : pieces) {
    file += piece;
    checksum = crc32_gzip_refl(checksum, bytes_of(piece), piece.size());
  }
  file += big_endian(checksum);
}

std::string chunk(std::string_view type, const std::string& content) {
  std::string whole;
  add_chunk(whole, type, {&content, 1});
  return whole;
}

void read_ancillary_chunk(std::string_view type, std::string_view content, Image& image,
                          Value::List& copied) {
  Metadata& metadata = image.metadata;
  const bool is_text = type.ends_with("Xt");
  if (type == "iCCP") {
    metadata.profile = inflated(after_name(content, 1));
  } else if (type == "eXIf") {
    metadata.exif = content;
  } else if (is_text && (content.starts_with("Raw profile type exif") ||
                         content.starts_with("Raw profile type APP1"))) {
    if (metadata.exif.empty()) metadata.exif = exif_from_text(text_of(type, content));
  } else if (is_text && content.starts_with(xmp_keyword)) {
    metadata.xmp = text_of(type, content);
  } else if (type == "pHYs" && content.size() == 9 && content.back() == 1) {
    const auto dpi = [&](std::size_t at) {
      // Dots in a metre are whole numbers, so 300 dpi would come back as 299.9994.
      const double exact = metres_per_inch * static_cast<double>(Bytes{content}.number(at, 4));
      return std::abs(exact - std::round(exact)) < metres_per_inch / 2 ? std::round(exact) : exact;
    };
    metadata.dpi = {dpi(0), dpi(4)};
  } else if (std::ranges::count(copied_types, type) > 0) {
    copied.emplace_back(to_hex(concat(type, content)));
  } else if (type != "tIME") {
    image.note_unkept(concat("its metadata, such as the chunk ", excerpt(type)));
  }
  metadata.drop_exif_prefix();
}

std::string profile_from_chunks(const Value::List& copied) {
  GammaColours colours;
  bool is_srgb = false;
  for (const Value& item : copied) {
    const std::string both = from_hex(item.get<std::string>());
    const auto is = [&](const char* type, std::size_t size) {
      return both.starts_with(type) && both.size() == 4 + size;
    };
    const auto fraction = [&](std::size_t index) {
      return static_cast<double>(Bytes{both}.number(4 + 4 * index, 4)) / 100'000;
    };
    if (is("cICP", 4)) return profile_for(VideoColours{both[4], both[5]});
    is_srgb |= is("sRGB", 1);
    if (is("gAMA", 4) && fraction(0) > 0) colours.gamma = 1 / fraction(0);
    // The chunk has white first.
    for (std::size_t i = 0; i < 8 && is("cHRM", 32); ++i)
      colours.chromaticities.at(i) = fraction((i + 2) % 8);
  }
  return is_srgb ? "" : profile_for(colours);
}

std::string ancillary_chunks(const Image& image) {
  using namespace std::string_literals;
  const Metadata& metadata = image.metadata;
  std::string chunks;
  if (!metadata.profile.empty()) chunks += chunk("iCCP", "ICC\0\0"s + deflated(metadata.profile));
  if (!metadata.exif.empty()) chunks += chunk("eXIf", metadata.exif);
  if (!metadata.xmp.empty())
    chunks += chunk("iTXt", concat(xmp_keyword, "\0\0\0\0"s, metadata.xmp));
  if (const auto& dpi = metadata.dpi) {
    const auto per_metre = [](double dots) {
      return big_endian(std::lround(std::clamp(dots / metres_per_inch, 1.0, 2e9)));
    };
    chunks += chunk("pHYs", per_metre(dpi->front()) + per_metre(dpi->back()) + '\1');
  }
  const auto* copied = find_item<Value::List>(image.attributes, "png");
  if (copied == nullptr) return chunks;
  for (const Value& item : *copied) {
    const std::string both = from_hex(item.get<std::string>());
    const std::string type = both.substr(0, 4);
    if (std::ranges::count(copied_types, type) > 0 && !(type == "pHYs" && metadata.dpi))
      chunks += chunk(type, both.substr(4));
  }
  return chunks;
}

}  // namespace weft::formats
