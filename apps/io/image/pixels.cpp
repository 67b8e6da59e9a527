#include "image/pixels.hpp"

#include <algorithm>
#include <cmath>

#include "samples/samples.hpp"

namespace weft::formats {
namespace {

/// Rounds and clips, if T is an integer type.
template <class T>
T sample_of(double value) {
  return static_cast<T>(std::is_integral_v<T> ? std::clamp(value + 0.5, 0.0, white<T>) : value);
}

/// Calls `visit` with the samples of each pixel.
template <class Visit>
void for_each_pixel(const Tensor& pixels, const Visit& visit) {
  const std::size_t channels = pixels.shape(std::max(pixels.ndim(), 3) - 1);
  stream_values(pixels, [&](std::span<const double> values) {
    for (; !values.empty(); values = values.subspan(channels)) visit(values.first(channels));
  });
}

double white_of(const Tensor& pixels) {
  const weft_dtype dtype = pixels.dtype();
  return dtype.code == WEFT_FLOAT ? 1 : range_of(dtype, dtype.bits).high;
}

/// A picture of the same size, in which map(pixel, c) gives channel c of each pixel.
template <class Map>
OwnedData map_pixels(const Tensor& pixels, weft_dtype dtype, Index channels, const Map& map) {
  std::vector<Index> shape = pixels.shape();
  shape.resize(std::max(pixels.ndim(), 3));
  shape.back() = channels;
  OwnedData result;
  result.tensor = result.allocate(dtype, shape);
  visit_pixel_type(result.tensor, [&]<class T>(T) {
    T* next = result.tensor.data<T>();
    for_each_pixel(pixels, [&](std::span<const double> pixel) {
      for (Index c = 0; c < channels; ++c) *next++ = sample_of<T>(map(pixel, c));
    });
  });
  return result;
}

OwnedData packed(const Tensor& view) {
  OwnedData copy;
  copy.tensor = copy.allocate(view.dtype(), view.shape());
  pack(view, copy.tensor.bytes());
  return copy;
}

}  // namespace

OwnedData converted_pixels(const Tensor& pixels, weft_dtype dtype, Index channels) {
  if (pixels.holds(dtype) && pixels.shape(2) == channels) {
    const Tensor view(pixels.bytes(), dtype, {pixels.shape(0), pixels.shape(1), channels},
                      {pixels.stride(0), pixels.stride(1), pixels.stride(2)});
    return view.is_dense() ? view_of({view}) : packed(view);
  }
  const double gain =
      (dtype.code == WEFT_FLOAT ? 1 : range_of(dtype, dtype.bits).high) / white_of(pixels);
  return map_pixels(pixels, dtype, channels, [&](std::span<const double> pixel, Index c) {
    if (channels % 2 == 0 && c == channels - 1) return gain * pixel.back();
    if (pixel.size() < 3) return gain * pixel[0];
    return gain *
           (channels >= 3 ? pixel[c] : 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2]);
  });
}

// The eight orientations are an optional transposition and then one of four flips.
OwnedData turned_upright(const Tensor& stored, int orientation) {
  weft_tensor view = stored.raw();
  const int rows = stored.ndim() - 3;
  const int columns = rows + 1;
  if (orientation >= 5) {
    std::swap(view.shape[rows], view.shape[columns]);
    std::swap(view.strides[rows], view.strides[columns]);
  }
  const auto flip = [&](int axis) {
    view.data = Tensor(view).slice(axis, view.shape[axis] - 1, 1).bytes();
    view.strides[axis] = -view.strides[axis];
  };
  const int flips = (orientation - 1) % 4;
  if (flips == 1 || flips == 2) flip(columns);
  if (flips == 2 || flips == 3) flip(rows);
  return packed(Tensor(view));
}

OwnedData stretched(const Tensor& integers, Index own_white) {
  const double gain = white_of(integers) / static_cast<double>(own_white);
  return map_pixels(integers, integers.dtype(), integers.shape(2),
                    [&](std::span<const double> pixel, Index c) { return gain * pixel[c]; });
}

OwnedData unpremultiplied(const Tensor& pixels) {
  const Index alpha = pixels.shape(pixels.ndim() - 1) - 1;
  const double opaque = white_of(pixels);
  return map_pixels(pixels, pixels.dtype(), alpha + 1, [&](std::span<const double> pixel, Index c) {
    return c < alpha && pixel[alpha] > 0 ? pixel[c] * opaque / pixel[alpha] : pixel[c];
  });
}

OwnedData flattened(const Tensor& pixels) {
  const double paper = white_of(pixels);
  return map_pixels(pixels, pixels.dtype(), pixels.shape(2) - 1,
                    [&](std::span<const double> pixel, Index c) {
                      const double opacity = pixel.back() / paper;
                      return opacity * pixel[c] + (1 - opacity) * paper;
                    });
}

bool has_transparency(const Tensor& pixels) {
  const Index channels = pixels.shape(2);
  return channels % 2 == 0 && extremes_of(pixels.slice(2, channels - 1, 1)).low < white_of(pixels);
}

bool has_colour(const Tensor& pixels) {
  if (pixels.shape(2) < 3) return false;
  bool is_found = false;
  for_each_pixel(pixels,
                 [&](auto pixel) { is_found |= pixel[0] != pixel[1] || pixel[0] != pixel[2]; });
  return is_found;
}

OwnedData rescale_picture(const Tensor& pixels, ValueRange from, ValueRange to,
                          std::optional<double> opaque) {
  OwnedData result = rescaled(pixels, from, to);
  const Index channels = pixels.shape(2);
  if (channels % 2 != 0) return result;
  // Alpha that goes well beyond 1 is on the scale of the colours.
  const Tensor own = pixels.slice(2, channels - 1, 1);
  if (!opaque) opaque = extremes_of(own).high > 2 ? from.high : 1;
  const OwnedData alpha = rescaled(own, {0, *opaque}, {0, 1});
  visit_type(result.tensor, [&]<class T>(T) {
    for (Index i = 0; i < own.size(); ++i) {
      result.tensor.data<T>()[(i + 1) * channels - 1] = alpha.tensor.data<T>()[i];
    }
  });
  return result;
}

}  // namespace weft::formats
