// An image for oracles and tests to compute with. Each sample is a double, whatever the depth.
#pragma once

#include <weft/tensor.hpp>

#include <cstddef>
#include <functional>
#include <vector>

#include "check/support/random.hpp"

namespace weft::test {

struct Raster {
  Index width = 0, height = 0, channels = 1;
  int bits = 8;  ///< 8 and 16 are integers; 32 and 64 are floats.
  std::vector<double> samples;

  Raster() = default;
  Raster(Index columns, Index rows, Index planes = 1, int depth = 8, double fill = 0);
  explicit Raster(const Tensor& tensor);

  double& operator()(Index x, Index y, Index c = 0) { return samples[index(x, y, c)]; }
  double operator()(Index x, Index y, Index c = 0) const { return samples[index(x, y, c)]; }
  [[nodiscard]] std::size_t index(Index x, Index y, Index c) const {
    return (y * width + x) * channels + c;
  }
  [[nodiscard]] bool contains(Index x, Index y) const {
    return x >= 0 && y >= 0 && x < width && y < height;
  }
  [[nodiscard]] double white() const;
  [[nodiscard]] Index colours() const { return channels >= 3 ? 3 : 1; }

  /// Sets every sample to value(x, y, channel).
  Raster& paint(const std::function<double(Index, Index, Index)>& value);

  bool operator==(const Raster&) const = default;
};

/// A raster's samples in their own type.
class Packed {
 public:
  explicit Packed(const Raster& raster);
  [[nodiscard]] Tensor tensor() const { return {bytes_.data(), dtype_, shape_}; }

 private:
  weft_dtype dtype_;
  std::vector<Index> shape_;
  std::vector<std::byte> bytes_;
};

/// The largest difference between two samples. Infinite if the shapes differ or one is a NaN.
double max_difference(const Raster& a, const Raster& b);

/// Waves with noise on them, over most of the range.
Raster random_picture(Random& random, Index width, Index height, Index channels = 3, int bits = 8);

}  // namespace weft::test
