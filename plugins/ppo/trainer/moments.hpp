// Means and variances, and the reductions that give them.
#pragma once

#include <ppo/flat.hpp>

#include <cstdint>

namespace weft::ppo {

struct Moments {
  double count = 0, sum = 0, squares = 0;

  WEFT_KERNEL Moments& operator+=(const Moments& other) {
    count += other.count;
    sum += other.sum;
    squares += other.squares;
    return *this;
  }

  [[nodiscard]] double mean() const { return sum / count; }
  [[nodiscard]] double variance() const { return greater(squares / count - mean() * mean(), 0.0); }
};

struct AddMoments {
  using Value = Moments;
  WEFT_KERNEL Moments operator()(Moments a, const Moments& b) const { return a += b; }
};

/// A table whose rows, in some order, are cut into nearly equal parts. Row `part * columns +
/// column` of a reduction is then that column of that part.
struct Table {
  const float* values;
  Index rows, columns = 1, parts = 1;
  const std::int32_t* order = nullptr;

  [[nodiscard]] Range range() const { return {{0, ceil_div(rows, parts)}, {0, parts * columns}}; }

  WEFT_KERNEL Moments operator()(Index x, Index y, Index /*plane*/) const {
    const Interval part = Interval{0, rows}.part(y / columns, parts);
    const Index row = part.begin + x;
    if (row >= part.end) return {};
    const double value = values[(order != nullptr ? order[row] : row) * columns + y % columns];
    return {1, value, value * value};
  }
};

/// Flat.
struct Square {
  const float* values;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    return values[flat(x, y)] * values[flat(x, y)];
  }
};

}  // namespace weft::ppo
