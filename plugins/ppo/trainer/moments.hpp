// Means and variances.
#pragma once

#include <weft/sdk/range.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::ppo {

/// The count, the sum and the sum of squares of some numbers.
struct Moments {
  double count = 0, sum = 0, squares = 0;

  WEFT_KERNEL Moments& operator+=(const Moments& other) {
    count += other.count;
    sum += other.sum;
    squares += other.squares;
    return *this;
  }

  [[nodiscard]] WEFT_KERNEL double mean() const { return sum / count; }
  [[nodiscard]] WEFT_KERNEL double variance() const {
    return greater(squares / count - mean() * mean(), 0.0);
  }
};

/// A row-major matrix whose rows are divided into parts of nearly equal size.
struct Table {
  const float* values;
  Index rows, columns = 1, parts = 1;
  const std::int32_t* order = nullptr;  ///< If set, the rows are taken in this order.
  Index pitch = 0;  ///< From one row to the next, if that is more than `columns`.
};

/// Observations that each begin with a picture. A reduction divides them into `parts`.
struct Pictures {
  static constexpr Index parts = 32;

  const std::byte* observations;
  Index count, row_bytes, channels, pixels;
};

/// A GPU gives one block to each part of a table, so a long list is divided into this many.
inline Index pieces_for(Index rows) { return lesser<Index>(ceil_div(rows, 2048), 256); }

}  // namespace weft::ppo
