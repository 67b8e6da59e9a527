#include "image/image_array.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "image/pixels.hpp"
#include "samples/labels.hpp"
#include "samples/samples.hpp"

namespace weft::formats {
namespace {

/// Removes the attributes that say how an array is laid out and scaled.
Options picture_attributes(Options attributes, bool keeps_white) {
  std::erase_if(attributes, [&](const auto& item) {
    return item.first == "channel-axis" || item.first == "has-alpha" || item.first == "integers" ||
           item.first == "white-is-zero" || (item.first == "white" && !keeps_white);
  });
  return attributes;
}

bool has_image_shape(const Tensor& tensor) {
  return tensor.ndim() >= 2 && tensor.ndim() <= 3 && tensor.shape(2) <= 4;
}

/// Whether a second or fourth channel is not alpha.
bool has_other_band(const Data& array) {
  const bool* has_alpha = find_item<bool>(array.attributes, "has-alpha");
  return array.tensor.shape(2) % 2 == 0 && has_alpha != nullptr && !*has_alpha;
}

bool is_white_zero(const Data& floats) {
  return find_item<bool>(floats.attributes, "white-is-zero") != nullptr;
}

/// The value of white in data that stands for uint8 or uint16.
double white_of(const Data& integers) {
  if (const Index* own = own_white(integers)) return static_cast<double>(*own);
  const weft_dtype meant = meant_type(integers);
  return range_of(meant, meant.bits).high;
}

bool picks_labels(PortKind to, const FileOptions& options) {
  return to == PortKind::mask && !options.labels.empty();
}

}  // namespace

void require_image_shape(const Tensor& tensor) {
  if (!has_image_shape(tensor))
    refuse_shape(tensor, "rows x columns, with up to 4 channels on a third axis");
}

OwnedData array_from(OwnedData image, bool has_alpha) {
  std::vector<Index> shape = image.tensor.shape();
  shape.resize(std::max<std::size_t>(shape.size(), 3), 1);
  const Index channels = shape.back();
  if (channels == 1) {
    shape.pop_back();
    image.tensor =
        Tensor(image.tensor.bytes(), image.tensor.dtype(), shape).on(image.tensor.raw().device);
  } else {
    image.attributes.emplace_back("channel-axis", shape.size() - 1);
  }
  // On a grey picture, this attribute says that no axis counts channels.
  if (channels != 3 || has_alpha) image.attributes.emplace_back("has-alpha", has_alpha);
  return image;
}

const Index* own_white(const Data& data) {
  const auto* white = find_item<Index>(data.attributes, "white");
  const bool is_valid = white != nullptr && *white > 0 && is_pixel_integer(meant_type(data));
  return is_valid ? white : nullptr;
}

OwnedData to_pixels(const Data& integers, const Index* white, int most_bits,
                    const FileOptions& options) {
  weft_dtype dtype = meant_type(integers);
  const bool keeps_type = is_pixel_integer(dtype);
  if (!keeps_type) {
    const bool is_deep = most_bits > 8 && extremes_of(integers.tensor).high >= 255.5;
    dtype = is_deep ? dtype_of<std::uint16_t>() : dtype_of<std::uint8_t>();
  }
  ValueRange scale = range_of(dtype, dtype.bits);
  if (white != nullptr) scale.high = static_cast<double>(*white);
  Quantized rounded = quantize(integers.tensor, scale, dtype, dtype.bits, options.threads);
  rounded.require_fit(keeps_type ? Overshoot::clipped : Overshoot::refused, options);
  return std::move(rounded.samples);
}

std::optional<OwnedData> floats_for_holes(const Data& integers) {
  const weft_dtype meant = meant_type(integers);
  if (!is_pixel_integer(meant) || integers.tensor.dtype().code != WEFT_FLOAT) return std::nullopt;
  bool has_holes = false;
  stream_values(integers.tensor, [&](auto values) {
    has_holes |= std::ranges::any_of(values, [](double value) { return std::isnan(value); });
  });
  if (!has_holes) return std::nullopt;
  OwnedData floats = rescaled(integers.tensor, {0, white_of(integers)}, {0, 1});
  floats.attributes = picture_attributes(integers.attributes, false);
  floats.attributes.insert(floats.attributes.end(), {{"integers", name_of(meant)}, {"white", 1}});
  return floats;
}

OwnedData with_black_zero(OwnedData floats, ValueRange range) {
  if (!is_white_zero(floats)) return floats;
  OwnedData positive = rescale_picture(floats.tensor, {range.high, range.low}, range);
  positive.attributes = std::move(floats.attributes);
  return positive;
}

OwnedData without_other_bands(OwnedData array, const FileOptions& options) {
  if (!has_other_band(array)) return array;
  const Index channels = array.tensor.shape(2);
  if (!options.is_lossy) {
    throw InputError(concat("a picture cannot hold the ", channels == 4 ? "fourth" : "second",
                            " band; write a .tif file, or give --lossy to leave it out"));
  }
  array.tensor = array.tensor.slice(2, 0, channels - 1);
  return array;
}

bool is_convertible(PortKind from, PortKind to) {
  constexpr std::array kinds{PortKind::image, PortKind::mask, PortKind::array};
  return std::ranges::count(kinds, from) > 0 && std::ranges::count(kinds, to) > 0;
}

OwnedData converted(const OwnedData& data, PortKind from, PortKind to, const FileOptions& options) {
  if (picks_labels(to, options)) return select_labels(data, options.labels);
  if ((from == PortKind::array) == (to == PortKind::array)) return data;
  if (to == PortKind::array) {
    OwnedData array = array_from(data, data.tensor.shape(2) % 2 == 0);
    // A picture fills its type, even if its file had fewer bits.
    if (const weft_dtype own = data.tensor.dtype();
        is_pixel_integer(own) && own_white(data) == nullptr)
      array.attributes.emplace_back("white", (Index{1} << own.bits) - 1);
    return array;
  }
  if (data.tensor.ndim() < 2) throw InputError("a signal of one axis is no picture");
  require_image_shape(data.tensor);
  OwnedData picture =
      with_black_zero(without_other_bands(data, options), options.range.value_or(ValueRange{0, 1}));
  if (auto floats = floats_for_holes(picture)) return std::move(*floats);
  const bool is_float = meant_type(data).code == WEFT_FLOAT;
  if (!is_float) {
    const OwnedData rounded = to_pixels(picture, own_white(data), 16, options);
    picture.tensor = rounded.tensor;
    picture.memory = rounded.memory;
  }
  picture.attributes = picture_attributes(data.attributes, is_float);
  return picture;
}

std::optional<OwnedData> converted_on_device(const OwnedData& data, PortKind from, PortKind to,
                                             const FileOptions& options,
                                             const DeviceSamples& device) {
  if (picks_labels(to, options) || !data.tensor.is_dense()) return std::nullopt;
  if (to == PortKind::array) return converted(data, from, to, options);
  // The device must round an array, and find the extremes of a float picture.
  const bool is_array = from == PortKind::array;
  if ((is_array || data.tensor.dtype().code == WEFT_FLOAT) && !device.can_read(data.tensor))
    return std::nullopt;
  if (!is_array) return data;

  if (!has_image_shape(data.tensor) || has_other_band(data) || is_white_zero(data))
    return std::nullopt;
  const weft_dtype meant = meant_type(data);
  if (meant.code == WEFT_FLOAT) return converted(data, from, to, options);
  if (!is_pixel_integer(meant)) return std::nullopt;
  Quantized rounded = device.quantize(data.tensor, white_of(data), meant);
  if (!rounded.fits(Overshoot::clipped)) return std::nullopt;
  rounded.samples.attributes = picture_attributes(data.attributes, false);
  return std::move(rounded.samples);
}

}  // namespace weft::formats
