// The reductions that give moments and norms.
#pragma once

#include <ppo/trainer/loss.hpp>
#include <ppo/trainer/moments.hpp>

namespace weft::ppo {

struct AddMoments {
  using Value = Moments;
  WEFT_KERNEL Moments operator()(Moments a, const Moments& b) const { return a += b; }
};

/// Row `part * columns + column` of its range runs down that column of that part of the table.
struct TableMoments : Table {
  [[nodiscard]] Range range() const { return {{0, ceil_div(rows, parts)}, {0, parts * columns}}; }

  WEFT_KERNEL Moments operator()(Index x, Index y, Index /*plane*/) const {
    const Interval part = Interval{0, rows}.part(y / columns, parts);
    const Index row = part.begin + x;
    if (row >= part.end) return {};
    const double value =
        values[(order != nullptr ? order[row] : row) * greater(pitch, columns) + y % columns];
    return {1, value, value * value};
  }
};

/// A single number has no variance, so it is left as it is.
struct Standardize {
  static constexpr bool baseline_only = true;

  const Moments* moments;
  Index pieces;  ///< This many consecutive moments make one result.
  Standardization* results;

  WEFT_KERNEL void operator()(Index i) const {
    Moments of;
    WEFT_ROLLED
    for (Index piece = 0; piece < pieces; ++piece) of += moments[i * pieces + piece];
    results[i] = {0, 1};
    if (of.count <= 1) return;
    results[i] = {static_cast<float>(of.mean()),
                  static_cast<float>(1 / (std::sqrt(of.variance()) + 1e-8))};
  }
};

/// Each point of its range is one byte of the pictures, in every so many observations.
struct BrightestPixel {
  static constexpr bool baseline_only = true;
  static constexpr Index rows = 64;

  const std::byte* observations;
  Index count, row_bytes;

  [[nodiscard]] static Range range(Index pixel_bytes) { return {{0, pixel_bytes}, {0, rows}}; }

  WEFT_KERNEL double operator()(Index byte, Index y, Index /*plane*/) const {
    int brightest = 0;
    WEFT_ROLLED
    for (Index n = y; n < count; n += rows)
      brightest = greater(brightest, static_cast<int>(observations[n * row_bytes + byte]));
    return brightest;
  }
};

/// The squares of a list. Threads share out rows, so a long list should be a multiple of one.
struct Squares {
  static constexpr Index row_length = 256;

  const float* values;
  Index count;

  [[nodiscard]] Range range() const {
    if (count % row_length != 0) return {{0, count}, {0, 1}};
    return {{0, row_length}, {0, count / row_length}};
  }

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    const float value = values[y * row_length + x];
    return value * value;
  }
};

}  // namespace weft::ppo
