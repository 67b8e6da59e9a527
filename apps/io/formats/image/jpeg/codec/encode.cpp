#include <algorithm>
#include <cmath>
#include <vector>

#include "files/text.hpp"
#include "formats/image/jpeg/codec/jpeg.hpp"

namespace weft::formats {
namespace {

/// libjpeg's compressor, which writes into a string.
class Compressor : public jpeg_compress_struct {
 public:
  Compressor() : jpeg_compress_struct{} {
    err = jpeg_std_error(&errors_);
    errors_.error_exit = [](j_common_ptr jpeg) { throw Error(latest_message(jpeg)); };
    errors_.emit_message = [](j_common_ptr, int) {};
    jpeg_create_compress(this);
    client_data = this;
    dest = &destination_;
    destination_.init_destination = [](j_compress_ptr jpeg) { add_room(jpeg); };
    destination_.empty_output_buffer = add_room;
    destination_.term_destination = [](j_compress_ptr) {};
  }
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;
  ~Compressor() { jpeg_destroy_compress(this); }

  /// Ends the file, and returns it.
  std::string finish() {
    jpeg_finish_compress(this);
    content_.resize(content_.size() - destination_.free_in_buffer);
    return std::move(content_);
  }

 private:
  static boolean add_room(j_compress_ptr jpeg) {
    std::string& content = static_cast<Compressor*>(jpeg->client_data)->content_;
    const std::size_t written = content.size();
    content.resize(std::max<std::size_t>(2 * written, 1 << 16));
    jpeg->dest->next_output_byte = reinterpret_cast<JOCTET*>(&content[written]);
    jpeg->dest->free_in_buffer = content.size() - written;
    return TRUE;
  }

  jpeg_error_mgr errors_{};
  jpeg_destination_mgr destination_{};
  std::string content_;
};

/// A JPEG input passes on its subsampling, and its quality if that is above the usual one.
void choose_settings(Compressor& jpeg, const Options& input, std::optional<int> quality) {
  constexpr Index usual_quality = 95;
  const auto* own = find_item<Index>(input, "quality");
  jpeg_set_quality(
      &jpeg, quality.value_or(std::clamp<Index>(own != nullptr ? *own : 0, usual_quality, 100)),
      TRUE);

  const auto* sampling = find_item<Value::List>(input, "sampling");
  if (sampling == nullptr || sampling->size() != 2 || jpeg.num_components != 3) return;
  const auto factor = [](const Value& value) {
    const auto* number = value.get_if<Index>();
    return number != nullptr ? static_cast<int>(std::clamp<Index>(*number, 1, MAX_SAMP_FACTOR)) : 1;
  };
  jpeg.comp_info[0].h_samp_factor = factor(sampling->front());
  jpeg.comp_info[0].v_samp_factor = factor(sampling->back());
}

void set_resolution(Compressor& jpeg, const std::array<double, 2>& dpi) {
  const auto whole = [](double dots) {
    return static_cast<UINT16>(std::clamp(dots + 0.5, 1.0, 65535.0));
  };
  jpeg.density_unit = 1;  // An inch.
  jpeg.X_density = whole(dpi[0]);
  jpeg.Y_density = whole(dpi[1]);
}

void write_metadata(Compressor& jpeg, const Metadata& metadata, const Options& input,
                    const FileOptions& options) {
  const auto write_segment = [&](int marker, std::string_view prefix, const std::string& data,
                                 const char* name) {
    constexpr std::size_t longest_body = 65533;
    const std::string body = concat(prefix, data);
    if (body.size() > longest_body) {
      options.note(concat("has no ", name, " data, since a JPEG holds at most 64 KiB of it"));
    } else if (!data.empty()) {
      jpeg_write_marker(&jpeg, marker, reinterpret_cast<const JOCTET*>(body.data()),
                        static_cast<unsigned>(body.size()));
    }
  };
  write_segment(JPEG_APP0 + 1, exif_prefix, metadata.exif, "EXIF");
  write_segment(JPEG_APP0 + 1, xmp_prefix, metadata.xmp, "XMP");
  if (const auto* iptc = find_item<std::string>(input, "iptc"))
    write_segment(JPEG_APP0 + 13, photoshop_prefix, from_hex(*iptc), "IPTC");
  if (const auto* comment = find_item<std::string>(input, "comment"))
    write_segment(JPEG_COM, "", from_hex(*comment), "comment");
  if (metadata.profile.empty()) return;
  jpeg_write_icc_profile(&jpeg, reinterpret_cast<const JOCTET*>(metadata.profile.data()),
                         static_cast<unsigned>(metadata.profile.size()));
}

}  // namespace

std::string encode_jpeg(const Image& image, std::string_view /*extension*/,
                        const FileOptions& options) {
  const Tensor& pixels = image.tensor;
  if (std::max(pixels.shape(0), pixels.shape(1)) > JPEG_MAX_DIMENSION)
    throw InputError("a JPEG has at most 65500 pixels on a side; use .png or .tif");
  Compressor jpeg;
  jpeg.image_height = pixels.shape(0);
  jpeg.image_width = pixels.shape(1);
  jpeg.input_components = static_cast<int>(pixels.shape(2));
  jpeg.in_color_space = pixels.shape(2) == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  const auto* stored = find_item<Options>(image.attributes, "jpeg");
  const Options input = stored != nullptr ? *stored : Options();
  choose_settings(jpeg, input, options.quality);
  if (image.metadata.dpi) set_resolution(jpeg, *image.metadata.dpi);

  jpeg_start_compress(&jpeg, TRUE);
  write_metadata(jpeg, image.metadata, input, options);
  std::vector<JSAMPROW> rows(jpeg.image_height);
  for (Index y = 0; JSAMPROW & row : rows) row = pixels.data<JSAMPLE>() + y++ * pixels.stride(0);
  jpeg_write_scanlines(&jpeg, rows.data(), jpeg.image_height);
  return jpeg.finish();
}

}  // namespace weft::formats
