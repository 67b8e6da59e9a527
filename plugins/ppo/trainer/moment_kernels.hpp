// The reductions that give moments and norms.
#pragma once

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
    const double value = values[(order != nullptr ? order[row] : row) * columns + y % columns];
    return {1, value, value * value};
  }
};

struct Square {
  const float* values;

  WEFT_KERNEL double operator()(Index i) const { return values[i] * values[i]; }
};

}  // namespace weft::ppo
