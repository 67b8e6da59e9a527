// Tells the columns that say when or where from those that were measured.
#pragma once

#include <vector>

#include "formats/csv/sheet.hpp"

namespace weft::formats {

/// A noisy signal keeps one direction for this many steps once in 20,000 times.
inline constexpr Index steps_beyond_chance = 7;

/// Columns of numbers, in order. At least one column of numbers is not a certain axis.
struct Axes {
  std::vector<Index> certain;
  std::vector<Index> doubtful;  ///< Too regular for noise, as a running total may be too.
};

Axes find_axes(const Sheet& sheet);

/// Up or down, and within a fifth of a step, since times are often rounded.
bool steps_evenly(const Sheet& sheet, Index column);

}  // namespace weft::formats
