// Registers HEIC and AVIF, which are one container with two kinds of compression.
#include <algorithm>

#include "image/image_format.hpp"

namespace weft::formats {
namespace {

const CodecModule heif_module("HEIC and AVIF", "heif", "libheif-dev");

/// The file's first box lists the brands that it conforms to.
bool has_brand(std::string_view content, std::initializer_list<std::string_view> brands) {
  if (!content.starts_with(std::string_view("\0\0\0", 3)) ||
      !content.substr(0, 8).ends_with("ftyp"))
    return false;
  const std::string_view box = content.substr(0, static_cast<unsigned char>(content[3]));
  return std::ranges::any_of(brands, [&](auto brand) { return box.find(brand) < box.size(); });
}

Format heif_format(const char* name, std::vector<std::string> extensions,
                   Match (*recognise)(std::string_view)) {
  return format_of({.name = name,
                    .extensions = std::move(extensions),
                    .recognise = recognise,
                    .codec = codec_in<heif_module>,
                    .most_bits = 16,
                    .channels = {1, 2, 3, 4},
                    .holds_profile = true});
}

bool is_avif(std::string_view content) { return has_brand(content, {"avif", "avis"}); }

const RegisteredFormat avif_format(heif_format("AVIF", {".avif"}, [](std::string_view content) {
  return is_avif(content) ? Match::signature : Match::none;
}));

const RegisteredFormat heic_format(
    heif_format("HEIC", {".heic", ".heif"}, [](std::string_view content) {
      const bool is_heif = has_brand(content, {"heic", "heix", "mif1", "mif2", "msf1"});
      return is_heif && !is_avif(content) ? Match::signature : Match::none;
    }));

}  // namespace
}  // namespace weft::formats
