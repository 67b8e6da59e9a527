#include "formats/csv/signals.hpp"

#include <weft/options.hpp>

#include <algorithm>
#include <cmath>

#include "formats/text.hpp"

namespace weft::formats {
namespace {

using ColumnKind = Sheet::Column;

/// A noisy signal keeps one direction for this many steps once in 20,000 times.
constexpr Index steps_beyond_chance = 7;

double value_at(const Sheet& sheet, Index row, Index column) {
  return sheet.number(row, column).value_or(NAN);
}

/// How a column's steps divide between its usual direction and the other.
struct Trend {
  Trend(const Sheet& sheet, Index column) {
    double last = NAN;
    for (Index row = sheet.first(); row < sheet.end(); ++row) {
      const double value = value_at(sheet, row, column);
      along += value > last ? 1 : 0;
      against += value < last ? 1 : 0;
      if (!std::isnan(value)) last = value;
    }
    if (along < against) std::swap(along, against);
  }

  [[nodiscard]] bool is_monotonic() const { return against == 0 && along >= steps_beyond_chance; }

  /// As a clock that is set back, or a sweep that is repeated.
  [[nodiscard]] bool is_nearly_monotonic() const { return against > 0 && along >= 15 * against; }

  Index along = 0, against = 0;
};

std::vector<Index> columns_of_kind(const Sheet& sheet, ColumnKind kind) {
  std::vector<Index> columns;
  for (Index column = 0; column < sheet.width(); ++column) {
    if (sheet.kind(column) == kind) columns.push_back(column);
  }
  return columns;
}

/// The columns of numbers that say when or where, in order. At least one column is left a signal.
std::vector<Index> axis_columns(const Sheet& sheet) {
  const std::vector<Index> numbers = columns_of_kind(sheet, ColumnKind::numbers);
  std::vector<Index> axes;
  if (numbers.size() < 2 || sheet.rows() < 2) return axes;
  bool is_leading = true;
  bool has_axis = false;  // pandas' index, which has no name, does not count.
  std::vector<Index> later;
  for (const Index column : numbers) {
    const bool is_named = is_named_like_time(sheet.name(column));
    const bool is_even = steps_evenly(sheet, column);
    const bool is_monotonic = Trend(sheet, column).is_monotonic();
    is_leading = is_leading && (is_named || (!has_axis && (is_even || is_monotonic)));
    if (is_leading || (is_named && (is_even || is_monotonic))) {
      axes.push_back(column);
      has_axis |= !sheet.header() || !sheet.name(column).empty();
    } else if (is_monotonic && (is_even || !has_axis)) {
      later.push_back(column);
    }
  }
  // Several ramps side by side are more likely signals than axes.
  if (later.size() == 1 && axes.size() + 1 < numbers.size()) axes.push_back(later[0]);
  if (axes.size() == numbers.size()) axes.pop_back();
  std::ranges::sort(axes);
  return axes;
}

void require_clear_axis(const Sheet& sheet, const std::vector<Index>& axes) {
  const std::vector<Index> numbers = columns_of_kind(sheet, ColumnKind::numbers);
  if (!axes.empty() || numbers.size() < 2) return;
  // A slow signal that is logged in coarse steps stands still most of the time. An axis does not.
  const Trend trend(sheet, numbers[0]);
  if (!trend.is_nearly_monotonic() || 2 * trend.along < sheet.rows()) return;
  throw Error(
      concat("column ", sheet.title(numbers[0]), " keeps one direction but for ", trend.against,
             " steps, so it may be an axis or a signal; give the --columns that are signals"));
}

/// Whether the first row is unlike the others in a way that names such as 450,550,650 would be.
bool first_row_may_be_header(const Sheet& sheet) {
  constexpr Index most_rows = 1000;
  const Index first = sheet.first();
  const Index end = std::min(sheet.end(), first + most_rows);
  std::vector<double> heads;
  bool continues_axis = false;  // Which a header does only by chance.
  Index outliers = 0;
  Index cells = 0;
  Index fractions = 0;
  for (const Index column : columns_of_kind(sheet, ColumnKind::numbers)) {
    const double head = value_at(sheet, first, column);
    if (std::isnan(head)) continue;
    if (heads.empty() && !continues_axis && steps_evenly(sheet, column)) {
      continues_axis = true;
      continue;
    }
    heads.push_back(head);
    double least = INFINITY;
    double most = -INFINITY;
    for (Index row = first + 1; row < end; ++row, ++cells) {
      const double value = value_at(sheet, row, column);
      least = std::fmin(least, value);
      most = std::fmax(most, value);
      fractions += std::abs(value - std::trunc(value)) > 0 ? 1 : 0;
    }
    outliers += least < most && std::max(least - head, head - most) > 2 * (most - least) ? 1 : 0;
  }
  const Index count = std::ssize(heads);
  if (2 * outliers > count) return true;
  const bool is_sorted = std::ranges::adjacent_find(heads, std::greater_equal()) == heads.end() ||
                         std::ranges::adjacent_find(heads, std::less_equal()) == heads.end();
  if (count < 2 || !is_sorted || continues_axis) return false;
  const bool are_whole =
      std::ranges::all_of(heads, [](double head) { return head == std::trunc(head); });
  if (are_whole && 4 * fractions > 3 * cells) return true;

  // Years, channel numbers and wavelengths step evenly along the row, and the samples below do not.
  const auto is_even = [&](Index row) {
    const auto step = [&](Index column) {
      return value_at(sheet, row, column) - value_at(sheet, row, column - 1);
    };
    const Index last = sheet.width() - 1;
    bool so_far = count >= 3;
    for (Index column = last - count + 2; so_far && column < last; ++column) {
      so_far = std::abs(step(column) - step(last)) <= 1e-6 * std::abs(step(last));
    }
    return so_far;
  };
  return is_even(first) && !is_even(first + 1);
}

void require_clear_header(const Sheet& sheet, const FileOptions& options) {
  const auto header = sheet.header();
  const bool has_names = header && (sheet.width() == 1 || sheet.table().width(*header) > 1);
  if (has_names || options.has_header || sheet.rows() <= steps_beyond_chance ||
      !first_row_may_be_header(sheet))
    return;
  throw Error(concat("line ", sheet.table().line(sheet.first()),
                     " is unlike the rest, and may be a header of numbers; give --header true if ",
                     "it is, or --header false if it holds samples"));
}

/// A name wins over a number that is spelled the same.
Index find_column(const Sheet& sheet, const std::string& wanted) {
  std::vector<std::string> names;
  for (Index column = 0; sheet.header() && column < sheet.width(); ++column)
    names.push_back(sheet.name(column));
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) found = std::ranges::find(names, lower_case(wanted), lower_case);
  if (found != names.end()) return found - names.begin();
  for (Index column = 0; column < sheet.width(); ++column) {
    if (wanted == std::to_string(column + 1)) return column;
  }
  throw Error(concat("it has no column ", excerpt(wanted), " among its ", sheet.width(),
                     ", which count from 1", did_you_mean(wanted, names)));
}

/// A spreadsheet saves a row of missing samples as separators alone, which for one column is an
/// empty line. It saves a spacer in the same way. A row that has no time or label either is a
/// spacer.
std::vector<Index> sample_rows(const Sheet& sheet, bool has_labels, const FileOptions& options) {
  const CsvTable& table = sheet.table();
  const Index first_gap = sheet.header() ? sheet.first() : sheet.first() + 1;
  // Some programs end every line twice.
  Index spacing = sheet.end() - first_gap > 1 ? table.gap_above(first_gap).blank : 0;
  for (Index row = first_gap; row < sheet.end(); ++row)
    spacing = std::min(spacing, table.gap_above(row).blank);

  std::vector<Index> rows;
  for (Index row = sheet.first(); row < sheet.end(); ++row) {
    const auto [blank, separated] = table.gap_above(row);
    const Index missing = separated + (sheet.width() == 1 ? (blank - spacing) / (1 + spacing) : 0);
    if (missing > 0 && row >= first_gap && !has_labels) {
      if (!options.empty_rows_are_samples) {
        throw Error(concat("the empty row above line ", table.line(row),
                           " may be a missing sample or ",
                           "a spacer; give --empty-rows missing or --empty-rows skip"));
      }
      if (*options.empty_rows_are_samples) rows.insert(rows.end(), missing, Sheet::no_row);
    }
    rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::vector<Index> Selection::shape() const {
  if (rows.size() > 1 && signals.size() > 1) return {std::ssize(rows), std::ssize(signals)};
  return {std::ssize(rows) * std::ssize(signals)};
}

Selection select_signals(const Sheet& sheet, const FileOptions& options) {
  require_clear_header(sheet, options);
  const std::vector<Index> axes = axis_columns(sheet);
  Selection selection;
  std::ranges::merge(axes, columns_of_kind(sheet, ColumnKind::text),
                     std::back_inserter(selection.labels));
  selection.rows = sample_rows(sheet, !selection.labels.empty(), options);
  for (const std::string& wanted : options.columns) {
    selection.signals.push_back(find_column(sheet, wanted));
    std::erase(selection.labels, selection.signals.back());
  }
  if (!options.columns.empty()) return selection;

  require_clear_axis(sheet, axes);
  for (Index column = 0; column < sheet.width(); ++column) {
    // In a single row, an empty cell is a missing sample.
    const bool is_unused = sheet.kind(column) == ColumnKind::empty && sheet.rows() > 1;
    if (!is_unused && !std::ranges::binary_search(selection.labels, column))
      selection.signals.push_back(column);
  }
  return selection;
}

bool steps_evenly(const Sheet& sheet, Index column) {
  const auto at = [&](Index row) { return value_at(sheet, sheet.first() + row, column); };
  const double step = (at(sheet.rows() - 1) - at(0)) / static_cast<double>(sheet.rows() - 1);
  bool is_even = sheet.rows() >= 3 && step != 0;
  for (Index row = 1; is_even && row < sheet.rows(); ++row) {
    is_even = std::abs(at(row) - at(0) - step * static_cast<double>(row)) <= std::abs(step) / 5;
  }
  return is_even;
}

}  // namespace weft::formats
