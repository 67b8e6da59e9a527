#include "formats/image_array.hpp"

#include <algorithm>
#include <cstdint>

namespace weft::formats {
namespace {

/// Only TIFF has signed samples. Elsewhere they get the narrowest type that holds the largest.
weft_dtype sample_type(const Tensor& tensor, weft_dtype meant, const ImageFormat& format) {
  if (meant.code == WEFT_UINT && meant.bits <= 16) return meant;
  if (format.is_tiff()) return meant.bits <= 16 ? meant : dtype_of<std::int32_t>();
  bool is_deep = false;
  stream_values(tensor, [&](std::span<const double> values) {
    is_deep |= std::ranges::any_of(values, [](double value) { return value >= 255.5; });
  });
  return is_deep ? dtype_of<std::uint16_t>() : dtype_of<std::uint8_t>();
}

OwnedData to_floats(const Tensor& tensor, const Warn& warn) {
  if (!tensor.holds(dtype_of<float>())) {
    warn(concat("holds colour as 32-bit floats, not as ", name_of(tensor.dtype()),
                "; .npy would keep it"));
  }
  OwnedData result;
  result.tensor = result.allocate(dtype_of<float>(), tensor.shape());
  auto* to = result.tensor.data<float>();
  stream_values(tensor,
                [&](std::span<const double> values) { to = std::ranges::copy(values, to).out; });
  return result;
}

OwnedData array_from(OwnedData image) {
  const Tensor pixels = image.tensor;
  image.attributes = {};
  if (pixels.shape(2) == 1) {
    image.tensor = Tensor(pixels.bytes(), pixels.dtype(), {pixels.shape(0), pixels.shape(1)});
  } else {
    image.attributes = {{"channel-axis", 2}};
    if (pixels.shape(2) % 2 == 0) image.attributes.emplace_back("has-alpha", true);
  }
  return image;
}

void require_image_shape(const Tensor& tensor) {
  if (tensor.ndim() < 2 || tensor.ndim() > 3 || tensor.shape(2) > 4)
    refuse_shape(tensor, "rows x columns, with up to 4 channels on a third axis");
}

}  // namespace

OwnedData decode_image_data(std::string_view content, bool as_array, const Warn& warn) {
  const Image image =
      decode_image(std::string(content), as_array ? Decoding::samples : Decoding::faithful, warn);
  OwnedData result;
  result.tensor = image.pixels;
  result.storage = {image.storage};
  return as_array ? array_from(result) : result;
}

bool is_convertible(PortKind from, PortKind to) {
  constexpr std::array kinds{PortKind::image, PortKind::mask, PortKind::array};
  return std::ranges::count(kinds, from) > 0 && std::ranges::count(kinds, to) > 0;
}

OwnedData converted(const OwnedData& data, PortKind from, PortKind to, const Warn& warn) {
  if ((from == PortKind::array) == (to == PortKind::array)) return data;
  if (to == PortKind::array) return array_from(data);
  if (data.tensor.ndim() < 2) throw InputError("a signal of one axis is no picture");
  require_image_shape(data.tensor);
  const weft_dtype meant = meant_type(data);
  if (meant.code == WEFT_FLOAT) return data;
  const weft_dtype dtype = sample_type(data.tensor, meant, image_format_for("any.png"));
  return round_to_integers(data.tensor, dtype, dtype.bits, warn);
}

std::string encode_array_as_image(const Data& data, const ImageFormat& format, const Warn& warn) {
  const Tensor& tensor = data.tensor;
  require_image_shape(tensor);
  const weft_dtype meant = meant_type(data);
  // OpenCV writes signed or 32-bit integers only in grey, and floats lose less than clipping does.
  const bool is_unsigned = meant.code == WEFT_UINT && meant.bits <= 16;
  if (format.is_tiff() && tensor.shape(2) > 1 && !is_unsigned) {
    return encode_image(to_floats(tensor, warn).tensor, format, warn);
  }
  if (meant.code == WEFT_FLOAT) return encode_image(tensor, format, warn);
  const weft_dtype dtype = sample_type(tensor, meant, format);
  return encode_image(round_to_integers(tensor, dtype, dtype.bits, warn).tensor, format, warn);
}

}  // namespace weft::formats
