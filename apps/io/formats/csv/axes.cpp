#include "formats/csv/axes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace weft::formats {
namespace {

/// How a column moves from row to row.
class Trend {
 public:
  Trend(const Sheet& sheet, Index column) : rows_(sheet.rows()) {
    double last = NAN;
    double last_step = NAN;
    for (Index row = sheet.first(); row < sheet.end(); ++row) {
      const double value = sheet.value(row, column);
      if (std::isnan(value)) continue;
      const double step = value - std::exchange(last, value);
      if (step == 0 || std::isnan(step)) continue;
      Direction& direction = directions_.at(step > 0 ? 0 : 1);
      direction.ends_alike &= direction.steps++ == 0 || value == direction.end;
      direction.end = value;
      repeats_ += std::abs(step - last_step) <= 1e-6 * std::abs(step) ? 1 : 0;
      last_step = step;
    }
    if (along() < against()) std::swap(directions_[0], directions_[1]);
  }

  [[nodiscard]] bool never_turns() const { return against() == 0; }
  [[nodiscard]] bool is_monotonic() const {
    return never_turns() && along() >= steps_beyond_chance;
  }

  /// Whether the column looks like a short axis, a clock that is set back, a repeated sweep, or one
  /// that goes up and down. A slow signal that is logged in coarse steps mostly stands still, and
  /// does not.
  [[nodiscard]] bool is_regular() const {
    if (never_turns()) return is_monotonic() || (along() >= 4 && along() == rows_ - 1);
    const Index steps = along() + against();
    if (steps < steps_beyond_chance || 2 * steps < rows_) return false;
    const bool starts_over = directions_[1].ends_alike && along() >= 3 * against() && against() > 1;
    return along() >= 15 * against() || starts_over || 5 * repeats_ >= 4 * steps;
  }

 private:
  struct Direction {
    Index steps = 0;
    double end = 0;          // The value after the last of those steps.
    bool ends_alike = true;  // Whether all of them end there.
  };

  [[nodiscard]] Index along() const { return directions_[0].steps; }
  [[nodiscard]] Index against() const { return directions_[1].steps; }

  Index rows_;
  std::array<Direction, 2> directions_{};
  Index repeats_ = 0;  // Steps that are the same as the one before.
};

}  // namespace

Axes find_axes(const Sheet& sheet) {
  const std::vector<Index> numbers = sheet.columns_of(Sheet::Column::numbers);
  Axes axes;
  if (sheet.rows() < 2) return axes;
  if (numbers.size() == 1) {
    // The lone column of numbers may be times, beside values that are text because each has a unit.
    const bool is_like_axis = is_named_like_time(sheet.name(0)) ||
                              (steps_evenly(sheet, 0) && sheet.rows() > steps_beyond_chance);
    if (numbers[0] == 0 && sheet.width() > 1 && is_like_axis) axes.doubtful = numbers;
    return axes;
  }
  bool is_leading = true;   // Whether no signal has come yet.
  bool has_axis = false;    // pandas' index, which has no name, does not count.
  std::vector<Index> keys;  // Leading columns that hardly change, such as a sensor's number.
  for (const Index column : numbers) {
    const Trend trend(sheet, column);
    const bool is_named = is_named_like_time(sheet.name(column));
    const bool is_even = steps_evenly(sheet, column);
    const bool is_certain = (is_named && (is_leading || is_even || trend.is_regular())) ||
                            (trend.is_monotonic() && (is_even || !has_axis)) ||
                            (is_even && is_leading && !has_axis);
    if (is_certain || trend.is_regular()) {
      if (is_leading) std::ranges::copy(std::exchange(keys, {}), std::back_inserter(axes.certain));
      (is_certain ? axes.certain : axes.doubtful).push_back(column);
      has_axis |= !sheet.header() || !sheet.name(column).empty();
    } else if (is_leading && trend.never_turns() && sheet.rows() > steps_beyond_chance) {
      keys.push_back(column);
    } else {
      is_leading = false;
    }
  }
  if (axes.certain.size() + axes.doubtful.size() < numbers.size()) return axes;

  // No column is noisy, so the ramps are the signals, except the first and those named like times.
  std::erase_if(axes.certain, [&](Index column) {
    return column == numbers.back() ||
           (column != numbers[0] && !is_named_like_time(sheet.name(column)));
  });
  return {axes.certain, {}};
}

bool steps_evenly(const Sheet& sheet, Index column) {
  const auto at = [&](Index row) { return sheet.value(sheet.first() + row, column); };
  const double step = (at(sheet.rows() - 1) - at(0)) / static_cast<double>(sheet.rows() - 1);
  bool is_even = sheet.rows() >= 3 && step != 0;
  for (Index row = 1; is_even && row < sheet.rows(); ++row) {
    is_even = std::abs(at(row) - at(0) - step * static_cast<double>(row)) <= std::abs(step) / 5;
  }
  return is_even;
}

}  // namespace weft::formats
