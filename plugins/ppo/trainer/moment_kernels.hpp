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

/// Runs over (pixel, channel and part, picture within the part).
struct BrightestPixel : Pictures {
  [[nodiscard]] Range range() const {
    return {{0, pixels}, {0, channels * parts}, ceil_div(count, parts)};
  }

  WEFT_KERNEL double operator()(Index pixel, Index y, Index plane) const {
    const Index n = plane * parts + y % parts;
    return n < count ? static_cast<int>(observations[n * row_bytes + y / parts * pixels + pixel])
                     : 0;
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
