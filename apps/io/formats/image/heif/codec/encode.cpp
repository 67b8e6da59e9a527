#include <algorithm>
#include <cmath>

#include "formats/image/heif/codec/heif.hpp"
#include "image/colour/colour.hpp"

namespace weft::formats {
namespace {

using HeifEncoder = HeifPointer<heif_encoder, heif_encoder_release>;

constexpr int usual_quality = 95;
constexpr int lossless_quality = 100;

void check_encoding(const heif_error& error) {
  if (error.code != heif_error_Ok)
    throw InputError(concat("libheif cannot encode it (", error.message, "); use .png or .jpg"));
}

/// A number in the attribute `heif`, or 0.
int kept_number(const Image& image, const char* name) {
  const auto* kept = find_item<Options>(image.attributes, "heif");
  const auto* number = kept != nullptr ? find_item<Index>(*kept, name) : nullptr;
  return number != nullptr ? static_cast<int>(std::clamp<Index>(*number, 0, 255)) : 0;
}

/// Few programs show more than 10 bits, so only an input with 12, or a lossless file, gets 12.
int stored_bits(const Image& image, bool is_av1, int quality, const FileOptions& options) {
  if (image.tensor.dtype().bits == 8) return 8;
  const int own = kept_number(image, "bits");
  // Older versions give aom the wrong profile for 10 bits, at which it aborts.
  const bool lacks_10_bits =
      is_av1 && heif_get_version_number() < LIBHEIF_MAKE_VERSION(1U, 17U, 0U);
  const int bits =
      own == 12 || lacks_10_bits || (own != 10 && quality == lossless_quality) ? 12 : 10;
  if (own != 10 && own != 12) options.note(concat("has ", bits, " bits a sample, rounded from 16"));
  return bits;
}

/// Phones decode HEIC only with its colour at half the resolution, so only an input with more, or
/// a lossless file, gets more.
const char* stored_chroma(const Image& image, bool is_av1, int quality) {
  const int own = kept_number(image, "chroma");
  if (quality == lossless_quality || (is_av1 && quality >= 90) || own == 3) return "444";
  return own == 2 && !is_av1 ? "422" : "420";
}

/// An encoder ignores a setting that it does not have.
HeifEncoder new_encoder(const HeifContext& context, bool is_av1, int quality, const char* chroma,
                        int threads) {
  heif_encoder* found = nullptr;
  if (heif_context_get_encoder_for_format(
          context.get(), is_av1 ? heif_compression_AV1 : heif_compression_HEVC, &found)
          .code != heif_error_Ok) {
    throw Error(concat("libheif has no encoder for it; install the package libheif-plugin-",
                       is_av1 ? "aomenc" : "x265"));
  }
  HeifEncoder encoder(found);
  const bool is_lossless = quality == lossless_quality;
  heif_encoder_set_lossy_quality(found, quality);
  if (is_lossless) heif_encoder_set_lossless(found, 1);
  heif_encoder_set_parameter(found, "chroma", chroma);
  if (is_av1) {
    heif_encoder_set_parameter_integer(found, "speed", 8);
    heif_encoder_set_parameter_integer(found, "threads", std::min(threads, 16));
  } else {
    heif_encoder_set_parameter(found, "preset", "veryfast");
    heif_encoder_set_parameter(found, "x265:pools", concat(threads).c_str());
    heif_encoder_set_parameter(found, "x265:frame-threads", "1");
  }
  return encoder;
}

HeifImage planes_of(const Tensor& pixels, int bits) {
  const auto rows = static_cast<int>(pixels.shape(0));
  const auto columns = static_cast<int>(pixels.shape(1));
  const Index channels = pixels.shape(2);
  const bool is_grey = channels < 3;
  heif_image* made = nullptr;
  check_encoding(heif_image_create(columns, rows,
                                   is_grey ? heif_colorspace_monochrome : heif_colorspace_RGB,
                                   is_grey ? heif_chroma_monochrome : heif_chroma_444, &made));
  HeifImage planes(made);
  const auto order =
      is_grey ? std::vector{heif_channel_Y, heif_channel_Alpha}
              : std::vector{heif_channel_R, heif_channel_G, heif_channel_B, heif_channel_Alpha};
  for (Index c = 0; c < channels; ++c) {
    check_encoding(heif_image_add_plane(made, order[c], columns, rows, bits));
    int stride = 0;
    std::uint8_t* plane = heif_image_get_plane(made, order[c], &stride);
    visit_pixel_type(pixels, [&]<class T>(T) {
      const double gain = ((1 << bits) - 1) / white<T>;
      const T* from = pixels.data<T>() + c;
      for (Index y = 0; y < rows; ++y) {
        T* row = reinterpret_cast<T*>(plane + y * stride);
        for (Index x = 0; x < columns; ++x)
          row[x] = static_cast<T>(std::lrint(from[(y * columns + x) * channels] * gain));
      }
    });
  }
  return planes;
}

/// A profile that was made from the input's numbers is written as those numbers again.
HeifColours set_colours(const HeifImage& planes, const Image& image, bool is_lossless) {
  HeifColours colours(heif_nclx_color_profile_alloc());
  const std::string& profile = image.metadata.profile;
  VideoColours named{kept_number(image, "primaries"), kept_number(image, "transfer")};
  const bool is_grey = image.tensor.shape(2) < 3;
  if (!profile.empty() && profile != profile_for(named)) {
    check_encoding(
        heif_image_set_raw_color_profile(planes.get(), "prof", profile.data(), profile.size()));
    named = {heif_color_primaries_unspecified, heif_transfer_characteristic_unspecified};
  } else if (named.transfer == 0) {
    named = {heif_color_primaries_ITU_R_BT_709_5, heif_transfer_characteristic_IEC_61966_2_1};
  }
  heif_nclx_color_profile_set_color_primaries(colours.get(), named.primaries);
  heif_nclx_color_profile_set_transfer_characteristics(colours.get(), named.transfer);
  colours->matrix_coefficients = is_lossless && !is_grey ? heif_matrix_coefficients_RGB_GBR
                                                         : heif_matrix_coefficients_ITU_R_BT_601_6;
  colours->full_range_flag = 1;
  check_encoding(heif_image_set_nclx_color_profile(planes.get(), colours.get()));
  return colours;
}

std::string content_of(const HeifContext& context) {
  heif_writer writer{1, [](heif_context*, const void* bytes, std::size_t size, void* content) {
                       static_cast<std::string*>(content)->append(static_cast<const char*>(bytes),
                                                                  size);
                       return heif_error{heif_error_Ok, heif_suberror_Unspecified, ""};
                     }};
  std::string content;
  check_encoding(heif_context_write(context.get(), &writer, &content));
  return content;
}

}  // namespace

std::string encode_heif(const Image& image, std::string_view extension,
                        const FileOptions& options) {
  const HeifContext context = new_heif_context();
  const int quality = options.quality.value_or(usual_quality);
  const bool is_av1 = extension == ".avif";
  const HeifEncoder encoder =
      new_encoder(context, is_av1, quality, stored_chroma(image, is_av1, quality), options.threads);
  const HeifImage planes = planes_of(image.tensor, stored_bits(image, is_av1, quality, options));
  const HeifColours colours = set_colours(planes, image, quality == lossless_quality);
  const HeifPointer<heif_encoding_options, heif_encoding_options_free> settings(
      heif_encoding_options_alloc());
  settings->output_nclx_profile = colours.get();
  settings->save_two_colr_boxes_when_ICC_and_nclx_available = 1;
  settings->macOS_compatibility_workaround_no_nclx_profile = 0;

  heif_image_handle* made = nullptr;
  check_encoding(
      heif_context_encode_image(context.get(), planes.get(), encoder.get(), settings.get(), &made));
  const HeifHandle handle(made);
  const auto add = [&](auto function, const std::string& block) {
    if (!block.empty())
      check_encoding(function(context.get(), made, block.data(), static_cast<int>(block.size())));
  };
  add(heif_context_add_exif_metadata, image.metadata.exif);
  add(heif_context_add_XMP_metadata, image.metadata.xmp);
  return content_of(context);
}

}  // namespace weft::formats
