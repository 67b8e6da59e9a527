#include "image/metadata.hpp"

#include <algorithm>

#include "files/text.hpp"
#include "formats/codec_module.hpp"
#include "image/colour/colour.hpp"

namespace weft::formats {
namespace {

const CodecModule exif_module("EXIF", "exif", "libexif-dev");

std::string bytes_in(const Options& attributes, const char* name) {
  const auto* text = find_item<std::string>(attributes, name);
  return text != nullptr ? from_hex(*text) : "";
}

std::optional<std::array<double, 2>> dpi_in(const Options& attributes) {
  const auto* both = find_item<Value::List>(attributes, "dpi");
  if (both == nullptr || both->size() != 2) return std::nullopt;
  const auto* across = both->front().get_if<double>();
  const auto* down = both->back().get_if<double>();
  const bool is_valid = across != nullptr && down != nullptr && *across > 0 && *down > 0;
  return is_valid ? std::optional(std::array{*across, *down}) : std::nullopt;
}

/// XMP data may hold a thumbnail or the unedited photo, or point to a gain map or a video that
/// followed the picture in its file.
bool has_other_pictures(std::string_view xmp) {
  constexpr std::array marks{"GImg:image", "GImage:",    "GDepth:",       "Container:Directory",
                             "hdrgm:",     "MicroVideo", "HasExtendedXMP"};
  return std::ranges::any_of(marks, [&](const char* mark) { return xmp.find(mark) < xmp.size(); });
}

/// The orientation is an attribute or an element, so its digit is the first after its name.
std::string upright_xmp(std::string xmp) {
  const std::size_t digit =
      xmp.find_first_not_of("tiff:Orientation =\"'>", xmp.find("tiff:Orientation"));
  if (digit < xmp.size() && xmp[digit] >= '2' && xmp[digit] <= '8') xmp[digit] = '1';
  return xmp;
}

}  // namespace

void add_metadata(Options& attributes, const Metadata& metadata) {
  if (!metadata.profile.empty()) attributes.emplace_back("icc-profile", to_hex(metadata.profile));
  if (!metadata.exif.empty()) attributes.emplace_back("exif", to_hex(metadata.exif));
  if (!metadata.xmp.empty() && !has_other_pictures(metadata.xmp))
    attributes.emplace_back("xmp", to_hex(metadata.xmp));
  if (const auto& dpi = metadata.dpi)
    attributes.emplace_back("dpi", Value::List{dpi->front(), dpi->back()});
}

Metadata metadata_for(const Tensor& pixels, const Options& attributes) {
  Metadata metadata{
      .profile = profile_for_channels(bytes_in(attributes, "icc-profile"), pixels.shape(2)),
      .exif = bytes_in(attributes, "exif"),
      .xmp = upright_xmp(bytes_in(attributes, "xmp")),
      .dpi = dpi_in(attributes)};
  if (!metadata.exif.empty()) {
    metadata.exif =
        exif_module.load<ExifCodec>().updated(metadata.exif, pixels.shape(0), pixels.shape(1));
  }
  return metadata;
}

int orientation_in(std::string_view exif) {
  return exif.empty() ? 1 : exif_module.load<ExifCodec>().orientation(exif);
}

void complete_from_exif(Metadata& metadata) {
  if (metadata.exif.empty()) return;
  const auto& codec = exif_module.load<ExifCodec>();
  if (!metadata.dpi) metadata.dpi = codec.resolution(metadata.exif);
  if (metadata.profile.empty() && codec.names_adobe_rgb(metadata.exif))
    metadata.profile = profile_for(adobe_rgb);
}

}  // namespace weft::formats
