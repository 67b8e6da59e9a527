#include "check/support/raster.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace weft::test {

Raster::Raster(Index columns, Index rows, Index planes, int depth, double fill)
    : width(columns),
      height(rows),
      channels(planes),
      bits(depth),
      samples(columns * rows * planes, fill) {}

Raster::Raster(const Tensor& tensor)
    : Raster(tensor.shape(1), tensor.shape(0), tensor.shape(2), tensor.dtype().bits) {
  visit_pixel_type(tensor, [&]<class T>(T) {
    paint([&](Index x, Index y, Index c) {
      return tensor.data<T>()[y * tensor.stride(0) + x * tensor.stride(1) + c * tensor.stride(2)];
    });
  });
}

double Raster::white() const { return bits > 16 ? 1 : std::exp2(bits) - 1; }

Raster& Raster::paint(const std::function<double(Index, Index, Index)>& value) {
  for (Index y = 0; y < height; ++y) {
    for (Index x = 0; x < width; ++x) {
      for (Index c = 0; c < channels; ++c) (*this)(x, y, c) = value(x, y, c);
    }
  }
  return *this;
}

Packed::Packed(const Raster& raster)
    : dtype_{static_cast<std::uint8_t>(raster.bits > 16 ? WEFT_FLOAT : WEFT_UINT),
             static_cast<std::uint8_t>(raster.bits), 1},
      shape_{raster.height, raster.width, raster.channels},
      bytes_(raster.samples.size() * raster.bits / 8) {
  visit_pixel_type(tensor(), [&]<class T>(T) {
    std::ranges::transform(raster.samples, tensor().data<T>(),
                           [](double sample) { return static_cast<T>(sample); });
  });
}

double max_difference(const Raster& a, const Raster& b) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (a.width != b.width || a.height != b.height || a.channels != b.channels) return infinity;
  double largest = 0;
  for (std::size_t i = 0; i < a.samples.size(); ++i) {
    const double difference = std::abs(a.samples[i] - b.samples[i]);
    if (std::isnan(difference)) return infinity;
    largest = std::max(largest, difference);
  }
  return largest;
}

Raster random_picture(Random& random, Index width, Index height, Index channels, int bits) {
  Raster picture(width, height, channels, bits);
  const double across = 6 * random.real() / static_cast<double>(width);
  const double down = 6 * random.real() / static_cast<double>(height);
  const double phase = 6 * random.real();
  return picture.paint([&](Index x, Index y, Index c) -> double {
    const double angle = across * static_cast<double>(x) + down * static_cast<double>(y) +
                         phase * static_cast<double>(c + 1);
    const double value = 0.35 + 0.25 * std::sin(angle) + 0.3 * random.real();
    if (bits == 32) return static_cast<float>(value);
    return bits == 64 ? value : std::round(value * picture.white());
  });
}

}  // namespace weft::test
