#include "image/pixels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "samples/parallel.hpp"
#include "samples/samples.hpp"

namespace weft::formats {
namespace {

/// Rounds and clips, if T is an integer type. NaN then becomes 0.
template <class T>
T sample_of(double value) {
  return static_cast<T>(std::is_integral_v<T> ? std::min(std::max(0.0, value + 0.5), white<T>)
                                              : value);
}

double white_of(const Tensor& pixels) {
  const weft_dtype dtype = pixels.dtype();
  return dtype.code == WEFT_FLOAT ? 1 : range_of(dtype, dtype.bits).high;
}

/// A picture of the same size, in which map(pixel, c) gives channel c of each pixel.
template <class Map>
OwnedData map_pixels(const Tensor& pixels, weft_dtype dtype, Index channels, const Map& map,
                     int threads = 1) {
  std::vector<Index> shape = pixels.shape();
  shape.resize(std::max(pixels.ndim(), 3), 1);
  const Index own_channels = std::exchange(shape.back(), channels);
  OwnedData result;
  result.tensor = result.allocate(dtype, shape);
  visit_values(pixels, threads, [&](Index first, std::span<const double> values) {
    visit_pixel_type(result.tensor, [&]<class T>(T) {
      T* next = result.tensor.data<T>() + first / own_channels * channels;
      for (; !values.empty(); values = values.subspan(own_channels)) {
        for (Index c = 0; c < channels; ++c)
          *next++ = sample_of<T>(map(values.first(own_channels), c));
      }
    });
  });
  return result;
}

/// Copies a band of rows column by column, so that a transposed view is read along its memory.
/// `PixelBytes` is a std::integral_constant for RGB of 8 bits, so that those copies are inlined.
template <class PixelBytes>
void copy_band(const Tensor& band, std::byte* to, PixelBytes pixel_bytes) {
  const Index sample_bytes = band.dtype().bits / 8;
  const Index down = band.stride(0) * sample_bytes;
  const Index across = band.stride(1) * sample_bytes;
  const Index rows = band.shape(0);
  const Index columns = band.shape(1);
  const std::byte* from = band.bytes();
  for (Index x = 0; x < columns; ++x) {
    for (Index y = 0; y < rows; ++y)
      std::memcpy(to + (y * columns + x) * pixel_bytes, from + y * down + x * across, pixel_bytes);
  }
}

}  // namespace

OwnedData converted_pixels(const Tensor& pixels, weft_dtype dtype, Index channels, int threads) {
  if (pixels.holds(dtype) && pixels.shape(2) == channels) {
    const Tensor view(pixels.bytes(), dtype, {pixels.shape(0), pixels.shape(1), channels},
                      {pixels.stride(0), pixels.stride(1), pixels.stride(2)});
    OwnedData result;
    result.tensor = view.is_dense() ? view : result.copy(view);
    return result;
  }
  const double gain =
      (dtype.code == WEFT_FLOAT ? 1 : range_of(dtype, dtype.bits).high) / white_of(pixels);
  return map_pixels(
      pixels, dtype, channels,
      [&](std::span<const double> pixel, Index c) {
        if (channels % 2 == 0 && c == channels - 1) return gain * pixel.back();
        if (pixel.size() < 3) return gain * pixel[0];
        return gain *
               (channels >= 3 ? pixel[c] : 0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2]);
      },
      threads);
}

// The eight orientations are an optional transposition and then one of four flips.
OwnedData turned_upright(const Tensor& stored, int orientation, int threads) {
  std::vector<Index> shape = stored.shape();
  const int rows = stored.ndim() - 3;
  const int columns = rows + 1;
  std::array strides{stored.stride(rows), stored.stride(columns)};
  if (orientation >= 5) {
    std::swap(shape[rows], shape[columns]);
    std::swap(strides[0], strides[1]);
  }
  const int flips = (orientation - 1) % 4;
  const std::array is_flipped{flips >= 2, flips == 1 || flips == 2};
  Index corner = 0;
  for (int axis = 0; axis < 2; ++axis) {
    if (!is_flipped[axis]) continue;
    corner += (shape[rows + axis] - 1) * strides[axis];
    strides[axis] = -strides[axis];
  }

  OwnedData upright;
  upright.tensor = upright.allocate(stored.dtype(), shape);
  constexpr Index band_rows = 32;
  const Index bands = ceil_div(shape[rows], band_rows);
  const Index sample_bytes = stored.dtype().bits / 8;
  const Index pixel_bytes = shape.back() * sample_bytes;
  const Index row_bytes = shape[columns] * pixel_bytes;
  in_parallel(bands * (rows > 0 ? shape[0] : 1), threads, [&](Index task) {
    const Index page_start = task / bands * shape[rows] * row_bytes;
    const Index y = task % bands * band_rows;
    const Tensor band(stored.bytes() + page_start + (corner + y * strides[0]) * sample_bytes,
                      stored.dtype(), {std::min(band_rows, shape[rows] - y), shape[columns]},
                      {strides[0], strides[1]});
    std::byte* to = upright.tensor.bytes() + page_start + y * row_bytes;
    if (pixel_bytes == 3) {
      copy_band(band, to, std::integral_constant<Index, 3>());
    } else {
      copy_band(band, to, pixel_bytes);
    }
  });
  return upright;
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
  stream_values(pixels, [&](std::span<const double> values) {
    for (; !values.empty() && !is_found; values = values.subspan(pixels.shape(2)))
      is_found = values[0] != values[1] || values[0] != values[2];
  });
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
