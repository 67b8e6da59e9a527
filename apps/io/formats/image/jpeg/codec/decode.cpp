#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <span>

#include "files/text.hpp"
#include "formats/image/jpeg/codec/decompressor.hpp"
#include "image/metadata.hpp"

namespace weft::formats {
namespace {

std::string profile_in(Decompressor& jpeg) {
  JOCTET* bytes = nullptr;
  unsigned size = 0;
  jpeg_read_icc_profile(&jpeg, &bytes, &size);
  const std::unique_ptr<JOCTET, decltype(&std::free)> profile(bytes, std::free);
  return {bytes, bytes + size};
}

/// The resource with the IPTC data, or nothing. The others may hold a thumbnail.
std::string_view iptc_resource(std::string_view segment) {
  constexpr std::string_view head("8BIM\4\4\0\0", 8);  // Its number, and an empty name.
  const std::size_t at = segment.find(head);
  if (at == std::string_view::npos || at + head.size() + 4 > segment.size()) return {};
  const std::size_t size = Bytes{segment}.number(at + head.size(), 4);
  return segment.substr(at, head.size() + 4 + size + size % 2);
}

/// Returns whether a segment says that further pictures follow.
bool read_segments(Decompressor& jpeg, Image& image, Options& settings) {
  Metadata& metadata = image.metadata;
  metadata.profile = profile_in(jpeg);
  if (jpeg.density_unit != 0 && jpeg.X_density > 0 && jpeg.Y_density > 0) {
    const double per_inch = jpeg.density_unit == 2 ? 2.54 : 1;
    metadata.dpi = {per_inch * jpeg.X_density, per_inch * jpeg.Y_density};
  }
  const auto is_new = [&](const char* name) {
    return find_item<std::string>(settings, name) == nullptr;
  };
  bool has_more_pictures = false;
  for (const auto* segment = jpeg.marker_list; segment != nullptr; segment = segment->next) {
    const std::string_view body(reinterpret_cast<const char*>(segment->data), segment->data_length);
    if (body.starts_with(exif_prefix) && metadata.exif.empty()) {
      metadata.exif = body.substr(exif_prefix.size());
    } else if (body.starts_with(xmp_prefix) && metadata.xmp.empty()) {
      metadata.xmp = body.substr(xmp_prefix.size());
    } else if (segment->marker == JPEG_COM && is_new("comment")) {
      settings.emplace_back("comment", to_hex(body));
    } else if (const auto iptc = iptc_resource(body);
               body.starts_with(photoshop_prefix) && !iptc.empty() && is_new("iptc")) {
      settings.emplace_back("iptc", to_hex(iptc));
      if (photoshop_prefix.size() + iptc.size() < body.size())
        image.note_unkept("its Photoshop data");
    } else if (segment->marker == JPEG_COM) {
      image.note_unkept("its further comments");
    } else if (!body.starts_with("JFIF") && !body.starts_with("ICC_") &&
               !body.starts_with("Adobe")) {
      image.note_unkept(concat("its metadata in the segment APP", segment->marker - JPEG_APP0));
    }
    has_more_pictures |= body.starts_with("MPF");
  }
  return has_more_pictures;
}

/// The quality from 50 to 100 at which libjpeg would quantise luma as finely.
Index quality_of(const Decompressor& jpeg) {
  const JQUANT_TBL* table = jpeg.quant_tbl_ptrs[0];
  if (table == nullptr) return 50;
  constexpr double sum_at_50 = 3688;  // Of the steps in the standard's table.
  const double sum = std::reduce(std::begin(table->quantval), std::end(table->quantval), 0.0);
  return sum <= DCTSIZE2 ? 100 : std::max<Index>(std::lround(100 - 50 * sum / sum_at_50), 50);
}

Value::List sampling_of(const Decompressor& jpeg, bool is_sideways) {
  const jpeg_component_info& luma = jpeg.comp_info[0];
  const jpeg_component_info& chroma = jpeg.comp_info[1];
  const int across = std::max(luma.h_samp_factor / chroma.h_samp_factor, 1);
  const int down = std::max(luma.v_samp_factor / chroma.v_samp_factor, 1);
  return is_sideways ? Value::List{down, across} : Value::List{across, down};
}

/// Whether a picture of the same size follows, as in a stereo pair. A smaller one is a preview, and
/// a grey one after a colour one is a gain map or a depth map.
bool has_second_frame(const Decompressor& first) {
  const std::size_t start = first.rest().find("\xFF\xD8\xFF");
  if (start == std::string_view::npos) return false;
  try {
    Decompressor second(first.rest().substr(start));
    second.read_header();
    return second.image_width == first.image_width && second.image_height == first.image_height &&
           second.num_components == first.num_components;
  } catch (const Error&) {
    return false;  // Whatever follows, the first picture is whole.
  }
}

}  // namespace

Image decode_jpeg(std::string_view content, Purpose purpose, const FileOptions& options) {
  Decompressor jpeg(content);
  jpeg.read_header();
  require_picture_size(jpeg.image_height, jpeg.image_width);
  Image image;
  Options settings{{"quality", quality_of(jpeg)}};
  const bool has_more_pictures = read_segments(jpeg, image, settings);
  if (jpeg.num_components >= 3)
    settings.emplace_back("sampling", sampling_of(jpeg, orientation_in(image.metadata.exif) >= 5));
  image.attributes.emplace_back("jpeg", std::move(settings));
  image.tensor = image.allocate(dtype_of<JSAMPLE>(),
                                {jpeg.image_height, jpeg.image_width, jpeg.num_components});
  jpeg.read_pixels(image.tensor, options.is_lossy || purpose == Purpose::description);

  image.is_cmyk = jpeg.out_color_space == JCS_CMYK;
  if (image.is_cmyk) {  // Photoshop stores inks inverted, and other programs follow it.
    for (JSAMPLE& ink : std::span(image.tensor.data<JSAMPLE>(), image.tensor.size())) ink ^= 0xFFU;
  }
  if (jpeg.rest().find_first_not_of('\0') != std::string_view::npos)
    image.note_unkept("the data after its picture");
  if ((has_more_pictures || jpeg.rest().starts_with("\xFF\xD8")) && has_second_frame(jpeg))
    image.pages = 2;
  require_page(image.pages, 1, "frames", options);
  return image;
}

}  // namespace weft::formats
