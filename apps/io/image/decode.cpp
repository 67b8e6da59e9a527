#include "image/decode.hpp"

#include <algorithm>
#include <cmath>

#include "image/colour/colour.hpp"
#include "image/image_array.hpp"
#include "image/metadata.hpp"
#include "image/pixels.hpp"
#include "samples/samples.hpp"

namespace weft::formats {
namespace {

/// Frees the former samples.
void turn_upright(Image& image, int threads) {
  const int orientation =
      image.orientation ? *image.orientation : orientation_in(image.metadata.exif);
  if (orientation == 1) return;
  image.replace_samples(turned_upright(image.tensor, orientation, threads));
  if (const Tensor& validity = image.validity.tensor)
    image.validity = turned_upright(validity, orientation, threads);
  if (auto& dpi = image.metadata.dpi; dpi && orientation >= 5) std::ranges::reverse(*dpi);
}

/// If any sample but alpha is missing, the picture becomes floats with `blank` there.
void blank_out(Image& image, float blank = NAN) {
  const bool is_nan_missing = image.no_data && std::isnan(*image.no_data);
  if (!image.validity.tensor && (!image.no_data || (is_nan_missing && std::isnan(blank)))) return;
  OwnedData floats = rescaled(image.tensor, {}, {});
  const bool has_any = visit_pixel_type(floats.tensor, [&]<class T>(T) {
    const Index channels = floats.tensor.shape().back();
    const Index bands = channels - (image.alpha == Alpha::none ? 0 : 1);
    T* const end = floats.tensor.data<T>() + floats.tensor.size();
    const auto no_data = static_cast<T>(image.no_data.value_or(NAN));
    const auto* validity = reinterpret_cast<const std::uint8_t*>(image.validity.tensor.bytes());
    bool is_found = false;
    for (T* pixel = floats.tensor.data<T>(); pixel != end; pixel += channels) {
      const bool is_valid = validity == nullptr || *validity != 0;
      if (validity != nullptr) ++validity;
      for (T& sample : std::span(pixel, bands)) {
        if (is_valid && (is_nan_missing ? !std::isnan(sample) : sample != no_data)) continue;
        sample = static_cast<T>(blank);
        is_found = true;
      }
    }
    return is_found;
  });
  if (!has_any) return;
  if (const weft_dtype own = image.tensor.dtype(); own.code != WEFT_FLOAT) {
    image.attributes.emplace_back("integers", name_of(own));
  }
  image.replace_samples(std::move(floats));
}

/// A picture has grey or RGB, and perhaps alpha. Other bands are dropped if the user accepts that.
void drop_other_bands(Image& image, const FileOptions& options) {
  const Index channels = image.tensor.shape(2);
  const Index bands = channels - (image.alpha == Alpha::none ? 0 : 1);
  if (bands == 1 || bands == 3) return;
  const Index colours = bands > 3 ? 3 : 1;
  if (!options.is_lossy) {
    throw Error(concat("it has ", bands, " bands, and a picture has 1 or 3; give --lossy to take ",
                       "the first ", colours));
  }
  image.alpha = Alpha::none;
  image.replace_samples(
      converted_pixels(image.tensor.slice(2, 0, colours), image.tensor.dtype(), colours));
}

/// Integers with missing pixels become floats in which white is 1. A mask keeps its scale, and
/// they select nothing in it.
OwnedData as_picture(Image image, PortKind kind, const FileOptions& options) {
  drop_other_bands(image, options);
  const weft_dtype own = image.tensor.dtype();
  const bool has_white = own.code == WEFT_FLOAT || is_pixel_integer(own);
  if (has_white || kind == PortKind::mask) blank_out(image, kind == PortKind::mask ? 0 : NAN);
  if (image.tensor.dtype().code == WEFT_FLOAT) {
    if (own.code != WEFT_FLOAT && has_white && kind != PortKind::mask) {
      const double white =
          image.white ? static_cast<double>(*image.white) : range_of(own, own.bits).high;
      image.replace_samples(rescaled(image.tensor, {0, white}, {0, 1}));
      image.white = 1;
    }
    if (image.white) image.attributes.emplace_back("white", *image.white);
  } else if (image.white) {
    image.replace_samples(stretched(image.tensor, *image.white));
  }
  // In RGBA, an operation can give colour to a grey picture with alpha.
  if (image.tensor.shape(2) == 2) {
    image.replace_samples(converted_pixels(image.tensor, image.tensor.dtype(), 4));
    image.attributes.emplace_back("was-grey", true);
  }
  return image;
}

OwnedData as_array(Image image) {
  blank_out(image);
  if (image.white) image.attributes.emplace_back("white", *image.white);
  const bool has_alpha = image.alpha != Alpha::none;
  return array_from(std::move(image), has_alpha);
}

}  // namespace

Decoded read_image(const ImageCodec& codec, std::string_view content, PortKind kind,
                   const FileOptions& options) {
  const Purpose purpose = kind == PortKind::array                             ? Purpose::array
                          : kind == PortKind::mask && !options.labels.empty() ? Purpose::labels
                                                                              : Purpose::picture;
  Image image = codec.decode(content, purpose, options);
  complete_from_exif(image.metadata);
  if (image.is_cmyk) convert_inks(image, options.threads);
  if (kind == PortKind::mask && image.shows_true_black)
    image.replace_samples(rescaled(image.tensor, {1, 0}, {0, 1}));
  turn_upright(image, options.threads);
  if (image.alpha == Alpha::premultiplied) image.replace_samples(unpremultiplied(image.tensor));
  add_metadata(image.attributes, image.metadata);
  const Index pages = image.pages;
  const bool keeps_original = image.keeps_original;
  return {purpose == Purpose::picture ? as_picture(std::move(image), kind, options)
                                      : as_array(std::move(image)),
          pages, keeps_original};
}

}  // namespace weft::formats
