#include "formats/csv/signals.hpp"

#include <weft/options.hpp>

#include <algorithm>
#include <cmath>

#include "files/text.hpp"
#include "formats/csv/axes.hpp"

namespace weft::formats {
namespace {

/// The first two rows' numbers, and how the first differs from the rows below it.
struct FirstRow {
  explicit FirstRow(const Sheet& sheet) {
    for (const Index column : sheet.columns_of(Sheet::Column::numbers)) {
      if (std::isnan(sheet.value(sheet.first(), column))) continue;
      if (heads.empty() && !continues_axis && steps_evenly(sheet, column)) {
        continues_axis = true;
      } else {
        add(sheet, column);
      }
    }
  }

  void add(const Sheet& sheet, Index column) {
    constexpr Index most_rows = 1000;
    const Index first = sheet.first();
    const double head = heads.emplace_back(sheet.value(first, column));
    seconds.push_back(sheet.rows() > 1 ? sheet.value(first + 1, column) : head);
    counts_columns &= sheet.cell(first, column) == std::to_string(heads.size() - 1);
    double least = INFINITY;
    double most = -INFINITY;
    for (Index row = first + 1; row < std::min(sheet.end(), first + most_rows); ++row, ++cells) {
      const double value = sheet.value(row, column);
      least = std::fmin(least, value);
      most = std::fmax(most, value);
      fractions += std::abs(value - std::trunc(value)) > 0 ? 1 : 0;
    }
    const double margin = (counts_columns ? 0.1 : 2) * (most - least);
    outliers += least < most && std::max(least - head, head - most) > margin ? 1 : 0;
  }

  std::vector<double> heads, seconds;
  bool continues_axis = false;  // A header would do that only by chance.
  bool counts_columns = true;   // Like the 0,1,2 that pandas writes for unnamed columns.
  Index outliers = 0;           // Heads that lie far from the rest of their column.
  Index cells = 0, fractions = 0;
};

bool is_strictly_sorted(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end() ||
         std::ranges::adjacent_find(values, std::less_equal()) == values.end();
}

bool is_evenly_spaced(const std::vector<double>& values) {
  if (values.size() < 3) return false;
  const double step = values[1] - values[0];
  const auto differs = [&](double a, double b) {
    return !(std::abs(b - a - step) <= 1e-6 * std::abs(step));
  };
  return std::ranges::adjacent_find(values, differs) == values.end();
}

/// Whether the first row is unlike the others in a way that names such as 450,550,650 would be.
bool first_row_may_be_header(const Sheet& sheet) {
  const FirstRow row(sheet);
  const Index count = std::ssize(row.heads);
  const bool is_sorted = count > 1 && is_strictly_sorted(row.heads);
  if (is_sorted && count > steps_beyond_chance && !is_strictly_sorted(row.seconds)) return true;
  if (sheet.rows() <= steps_beyond_chance) return false;
  if (2 * row.outliers > count) return true;
  if (!is_sorted || row.continues_axis) return false;
  const bool are_whole =
      std::ranges::all_of(row.heads, [](double head) { return head == std::trunc(head); });
  return row.counts_columns || (are_whole && 4 * row.fractions > 3 * row.cells) ||
         (is_evenly_spaced(row.heads) && !is_evenly_spaced(row.seconds));
}

void require_clear_header(const Sheet& sheet, const FileOptions& options) {
  const auto header = sheet.header();
  const bool has_names = header && (sheet.width() == 1 || sheet.table().width(*header) > 1);
  if (has_names || options.has_header || !first_row_may_be_header(sheet)) return;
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
  const Axes axes = find_axes(sheet);
  if (!axes.doubtful.empty() && options.columns.empty()) {
    throw Error(concat("column ", sheet.title(axes.doubtful[0]),
                       " is so regular that it may be an ",
                       "axis or a signal; give the --columns that are signals"));
  }
  Selection selection{.rows = {}, .signals = {}, .labels = sheet.columns_of(Sheet::Column::text)};
  std::ranges::copy(axes.certain, std::back_inserter(selection.labels));
  std::ranges::copy(axes.doubtful, std::back_inserter(selection.labels));
  std::ranges::sort(selection.labels);
  selection.rows = sample_rows(sheet, !selection.labels.empty(), options);
  for (const std::string& wanted : options.columns) {
    selection.signals.push_back(find_column(sheet, wanted));
    std::erase(selection.labels, selection.signals.back());
  }
  if (!options.columns.empty()) return selection;

  for (Index column = 0; column < sheet.width(); ++column) {
    // In a single row, an empty cell is a missing sample.
    const bool is_unused = sheet.kind(column) == Sheet::Column::empty && sheet.rows() > 1;
    if (!is_unused && !std::ranges::binary_search(selection.labels, column))
      selection.signals.push_back(column);
  }
  // A column that has only a name is carried along, as labels are.
  const Index named = sheet.header() && sheet.rows() > 1 ? sheet.table().width(*sheet.header()) : 0;
  for (Index column = 0; column < named; ++column) {
    const bool is_empty = column >= sheet.width() || sheet.kind(column) == Sheet::Column::empty;
    if (is_empty && !sheet.name(column).empty()) selection.labels.push_back(column);
  }
  std::ranges::sort(selection.labels);
  return selection;
}

}  // namespace weft::formats
