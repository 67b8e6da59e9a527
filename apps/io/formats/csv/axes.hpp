// Tells axes, such as times or positions, from the columns that were measured.
#pragma once

#include <vector>

#include "formats/csv/sheet.hpp"

namespace weft::formats {

/// A noisy signal keeps one direction for this many steps once in 20,000 times.
inline constexpr Index steps_beyond_chance = 7;

/// The columns that are axes, in order. At least one column of numbers is never a certain axis.
struct Axes {
  std::vector<Index> certain;
  std::vector<Index> doubtful;  ///< Too regular for noise, but a running total would be too.
};

Axes find_axes(const Sheet& sheet);

/// Whether the column rises or falls evenly, to within a fifth of a step, since times are often
/// rounded.
bool steps_evenly(const Sheet& sheet, Index column);

}  // namespace weft::formats
