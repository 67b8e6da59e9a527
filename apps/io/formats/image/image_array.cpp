#include "formats/image/image_array.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "samples/samples.hpp"

namespace weft::formats {
namespace {

bool is_pixel_type(weft_dtype integers) {
  return integers.code == WEFT_UINT && integers.bits <= 16;
}

OwnedData as_floats(const Tensor& tensor) { return rescaled(tensor, {}, {}); }

/// If `white` is given, it becomes the type's greatest value.
Quantized round_to(const Tensor& tensor, weft_dtype dtype, const Index* white) {
  ValueRange scale = range_of(dtype, dtype.bits);
  if (white != nullptr) scale.high = static_cast<double>(*white);
  return quantize(tensor, scale, dtype, dtype.bits);
}

/// Rounds to the integers' original type if an image can have it, or else to the narrowest type
/// that holds the largest value.
OwnedData to_pixels(const Data& integers, const Index* white, int most_bits,
                    const FileOptions& options) {
  weft_dtype dtype = meant_type(integers);
  const bool keeps_type = is_pixel_type(dtype);
  if (!keeps_type) {
    const bool is_deep = most_bits > 8 && extremes_of(integers.tensor).high >= 255.5;
    dtype = is_deep ? dtype_of<std::uint16_t>() : dtype_of<std::uint8_t>();
  }
  Quantized rounded = round_to(integers.tensor, dtype, white);
  rounded.require_fit(keeps_type ? Overshoot::clipped : Overshoot::refused, options);
  return std::move(rounded.samples);
}

/// A TIFF gets floats where integers cannot hold the values, as with NaN. OpenCV writes signed
/// integers only in grey.
OwnedData to_tiff_samples(const Data& data, const Index* white) {
  const Tensor& tensor = data.tensor;
  const weft_dtype meant = meant_type(data);
  const bool is_grey = tensor.shape(2) == 1;
  if (is_pixel_type(meant) || (is_grey && meant.code != WEFT_FLOAT)) {
    const weft_dtype dtype = meant.bits <= 16 ? meant : dtype_of<std::int32_t>();
    Quantized rounded = round_to(tensor, dtype, white);
    if (rounded.fits(meant.bits <= 16 ? Overshoot::clipped : Overshoot::refused))
      return std::move(rounded.samples);
  }

  return tensor.dtype().code == WEFT_FLOAT ? view_of(data) : as_floats(tensor);
}

/// The maxval of a PGM or PPM, if it is not the maximum of its type; or else null.
const Index* own_white(const Data& data) {
  const auto* white = find_item<Index>(data.attributes, "white");
  const bool is_valid = white != nullptr && *white > 0 && is_pixel_type(meant_type(data));
  return is_valid ? white : nullptr;
}

bool has_fourth_band(const Data& data) {
  const bool* has_alpha = find_item<bool>(data.attributes, "has-alpha");
  return data.tensor.shape(2) == 4 && has_alpha != nullptr && !*has_alpha;
}

/// Writes the original maxval, so that the numbers stay as they are.
std::string encode_netpbm(const Data& data, Index white, const ImageFormat& format,
                          const FileOptions& options) {
  const weft_dtype dtype = meant_type(data);
  const OwnedData samples = to_pixels(data, nullptr, format.most_bits, options);
  visit_pixel_type(samples.tensor, [&]<class T>(T) {
    for (T& sample : std::span(samples.tensor.data<T>(), samples.tensor.size())) {
      sample = static_cast<T>(std::min<double>(sample, white));
    }
  });
  std::string content = encode_image(samples.tensor, format, options);
  if ((white > 255) == (dtype.bits > 8)) declare_white(content, std::min<Index>(white, 65535));
  return content;
}

OwnedData array_from(OwnedData image, bool last_is_band) {
  const Tensor pixels = image.tensor;
  if (pixels.shape(2) == 1) {
    image.tensor = Tensor(pixels.bytes(), pixels.dtype(), {pixels.shape(0), pixels.shape(1)});
    image.attributes.emplace_back("has-alpha", false);  // Marks the array as an image.
  } else {
    image.attributes.emplace_back("channel-axis", 2);
    if (pixels.shape(2) % 2 == 0) image.attributes.emplace_back("has-alpha", !last_is_band);
  }
  return image;
}

/// If any sample has that value, the picture becomes floats with NaN there.
void blank_out(OwnedData& image, double no_data) {
  OwnedData floats = as_floats(image.tensor);
  const bool has_any = visit_pixel_type(floats.tensor, [&]<class T>(T) {
    const std::span samples(floats.tensor.data<T>(), floats.tensor.size());
    const bool is_found = std::ranges::count(samples, static_cast<T>(no_data)) > 0;
    std::ranges::replace(samples, static_cast<T>(no_data), std::numeric_limits<T>::quiet_NaN());
    return is_found;
  });
  if (!has_any) return;
  if (const weft_dtype own = image.tensor.dtype(); own.code != WEFT_FLOAT) {
    floats.attributes.emplace_back("integers", name_of(own));
  }
  image = std::move(floats);
}

}  // namespace

void require_image_shape(const Tensor& tensor) {
  if (tensor.ndim() < 2 || tensor.ndim() > 3 || tensor.shape(2) > 4)
    refuse_shape(tensor, "rows x columns, with up to 4 channels on a third axis");
}

OwnedData data_from(const DecodedImage& image, Signature signature, bool as_array) {
  const Container& container = image.container;
  OwnedData data = view_of({image.pixels});
  data.memory.push_back(image.storage);
  if (signature == Signature::exr || signature == Signature::hdr)
    data.attributes.emplace_back("white", 1);
  // A picture of integers has no other scale than its type's, so it cannot become floats.
  if (container.no_data && (as_array || image.pixels.dtype().code == WEFT_FLOAT))
    blank_out(data, *container.no_data);
  if (!as_array) return data;
  if (container.white > 0) data.attributes.emplace_back("white", container.white);

  return array_from(std::move(data), container.has_fourth_band);
}

bool is_convertible(PortKind from, PortKind to) {
  constexpr std::array kinds{PortKind::image, PortKind::mask, PortKind::array};
  return std::ranges::count(kinds, from) > 0 && std::ranges::count(kinds, to) > 0;
}

OwnedData converted(const OwnedData& data, PortKind from, PortKind to, const FileOptions& options) {
  if ((from == PortKind::array) == (to == PortKind::array)) return data;
  if (to == PortKind::array) {
    OwnedData pixels = view_of({data.tensor});
    pixels.memory = data.memory;
    return array_from(std::move(pixels), false);
  }
  if (data.tensor.ndim() < 2) throw InputError("a signal of one axis is no picture");
  require_image_shape(data.tensor);
  OwnedData picture = data;
  if (has_fourth_band(data)) {
    if (!options.is_lossy)
      throw InputError("a picture has no fourth band; give --lossy to leave it out");
    picture.tensor = data.tensor.slice(2, 0, 3);
  }
  if (meant_type(data).code == WEFT_FLOAT) return picture;
  return to_pixels(picture, own_white(data), 16, options);
}

std::string encode_array_as_image(const Data& data, const ImageFormat& format,
                                  const FileOptions& options) {
  const Tensor& tensor = data.tensor;
  require_image_shape(tensor);

  const auto encode = [&](const Tensor& pixels, const FileOptions& with) {
    return encode_image(pixels, format, with, has_fourth_band(data));
  };
  const weft_dtype meant = meant_type(data);
  const Index* white = own_white(data);
  if (format.is_tiff()) return encode(to_tiff_samples(data, white).tensor, options);
  if (meant.code == WEFT_FLOAT) return encode(tensor, options);
  if (options.range) {
    FileOptions scaled = options;
    scaled.range = ValueRange{0, 1};
    return encode(
        rescale_picture(tensor, *options.range, {0, 1}, range_of(meant, meant.bits).high).tensor,
        scaled);
  }
  if (white != nullptr && format.is_netpbm()) return encode_netpbm(data, *white, format, options);
  return encode(to_pixels(data, white, format.most_bits, options).tensor, options);
}

}  // namespace weft::formats
