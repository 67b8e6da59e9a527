#include "formats/csv/sheet.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "files/text.hpp"

namespace weft::formats {
namespace {

bool is_named_like_total(std::string_view cell) {
  constexpr auto words =
      std::to_array<std::string_view>({"total", "totals", "total:", "grand total", "sum", "mean",
                                       "average", "median", "min", "max", "std", "sd", "stdev"});
  return std::ranges::count(words, lower_case(unquote(cell))) > 0;
}

/// Whether the cell is a spreadsheet's error, such as #DIV/0! or #NAME?.
bool is_formula_error(std::string_view cell) {
  return cell.starts_with('#') && (cell.ends_with('!') || cell.ends_with('?'));
}

/// Whether both cells have digits and differ only in them, as two dates do.
bool are_spelled_alike(std::string_view a, std::string_view b) {
  const auto blurred = [](char letter) { return letter >= '0' && letter <= '9' ? '0' : letter; };
  return std::ranges::count(a, '0', blurred) > 0 && std::ranges::equal(a, b, {}, blurred, blurred);
}

/// Also counts the full-width digits that East Asian keyboards type.
Index count_digits(std::string_view cell) {
  Index count = 0;
  for (; !cell.empty(); cell.remove_prefix(1)) {
    const bool is_wide = cell >= "\uFF10" && cell < "\uFF1A";
    count += is_wide || (cell[0] >= '0' && cell[0] <= '9') ? 1 : 0;
  }
  return count;
}

}  // namespace

bool is_named_like_time(std::string_view name) {
  constexpr auto words = std::to_array<std::string_view>(
      {"t",       "time",  "times",   "timestamp", "date",  "datetime", "elapsed",
       "sec",     "secs",  "seconds", "ms",        "index", "idx",      "sample",
       "samples", "frame", "year",    "month",     "day",   "hour",     "minute"});
  const std::string lower = lower_case(name);
  const std::size_t start = std::min(lower.find_first_not_of("#'\" "), lower.size());
  const std::size_t end = std::min(lower.find_first_of(" _([/'\"", start), lower.size());
  // "T (K)" is a temperature, and "Sample 1" a specimen.
  if (name.substr(start, end - start) == "T") return false;
  if (lower.find_first_of("0123456789", end) != std::string::npos) return false;
  return std::ranges::count(words, lower.substr(start, end - start)) > 0;
}

Sheet::Sheet(std::string_view text, char separator, const FileOptions& options)
    : table_(text, separator),
      separator_(separator),
      decimal_mark_(options.decimal_mark.value_or('.')) {
  drop_totals();
  if (!options.decimal_mark) choose_decimal_mark();
  drop_footnotes();
  while (first_ < end() && !has_number(first_)) ++first_;
  classify_columns();
  find_header(options.has_header);
}

std::vector<Index> Sheet::columns_of(Column wanted) const {
  std::vector<Index> found;
  for (Index column = 0; column < width(); ++column) {
    if (kind(column) == wanted) found.push_back(column);
  }
  return found;
}

std::string Sheet::name(Index column) const {
  std::string_view cell = header_ ? table_.cell(*header_, column) : "";
  if (separator_ == ' ' && cell.starts_with('#')) cell = trim(cell.substr(1));
  return unquote(cell);
}

std::string Sheet::title(Index column) const {
  return concat(column + 1, name(column).empty() ? "" : concat(' ', excerpt(name(column))));
}

bool Sheet::has_number(Index row) const {
  return std::ranges::any_of(table_.cells(row), [&](std::string_view cell) {
    return !unquote(cell).empty() && parse_number(cell, decimal_mark_);
  });
}

bool Sheet::has_text_among_numbers(Index row) const {
  for (Index column = 0; column < std::min(width(), table_.width(row)); ++column) {
    if (columns_[column] == Column::numbers && !number(row, column)) return true;
  }
  return false;
}

// A first sample that is missing or invalid must not be taken for a header.
bool Sheet::is_invalid_sample(Index row) const {
  for (Index column = 0; column < std::min(width(), table_.width(row)); ++column) {
    const std::string_view cell = table_.cell(row, column);
    if (is_formula_error(cell)) return true;
    if (columns_[column] == Column::text && are_spelled_alike(cell, table_.cell(row + 1, column)))
      return true;
  }
  // In a single column, a cell such as "about 1140" between a name and 987 is a sample.
  const Index digits = count_digits(cell(row, 0));
  return width() == 1 && row > 0 && digits > 1 && count_digits(cell(row - 1, 0)) == 0 &&
         std::abs(digits - count_digits(cell(row + 1, 0))) <= 1;
}

void Sheet::drop_totals() {
  Index last = end() - 1;
  while (last >= 0 && is_named_like_total(cell(last, 0))) --last;
  if (last < 1 || last + 1 == end()) return;
  drop_rows_after(last);
}

void Sheet::drop_rows_after(Index last) {
  footer_line_ = table_.line(last + 1);
  while (end() > last + 1) table_.drop_last_row();
}

// Counts the cells that are numbers with only one of the two marks. 1,234 is a number with either.
// So is 1.234, but it is in doubt only between semicolons, or in a column that also has numbers
// such as 987.
void Sheet::choose_decimal_mark() {
  constexpr Index enough = 100;
  Index lead_of_comma = 0;
  std::map<Index, std::string_view> with_points;  // By their columns.
  std::set<Index> with_hundreds;
  for (Index row = 0; row < end() && std::abs(lead_of_comma) < enough; ++row) {
    for (Index column = 0; column < table_.width(row); ++column) {
      const std::string_view cell = table_.cell(row, column);
      if (cell.size() == 3 && count_digits(cell) == 3) with_hundreds.insert(column);
      if (cell.find_first_of(".,") == std::string_view::npos) continue;
      const bool with_comma = parse_number(cell, ',').has_value();
      const bool with_point = parse_number(cell, '.').has_value();
      if (with_comma != with_point) lead_of_comma += with_comma ? 1 : -1;
      if (!with_comma || !with_point || !doubtful_.empty()) continue;
      if (separator_ == ';' || cell.find(',') < cell.size()) doubtful_ = cell;
      with_points.emplace(column, cell);
    }
  }
  for (const auto& [column, cell] : with_points) {
    if (doubtful_.empty() && with_hundreds.contains(column)) doubtful_ = cell;
  }
  if (lead_of_comma != 0) doubtful_ = {};
  decimal_mark_ = lead_of_comma > 0 ? ',' : '.';
}

// A footnote is a lone cell of text, below rows that have more cells. Where those start with text
// too, it must stand apart, or lack the digit that their dates start with.
void Sheet::drop_footnotes() {
  const auto is_note = [&](Index row) {
    return !number(row, 0) && !is_formula_error(table_.cell(row, 0)) &&
           std::ranges::all_of(table_.cells(row).subspan(1), &std::string_view::empty);
  };
  Index last = end() - 1;
  while (last > 0 && is_note(last)) --last;
  if (last < 0 || last + 1 == end() || table_.width(last) < 2) return;
  const auto starts_with_digit = [&](Index row) {
    return count_digits(unquote(cell(row, 0)).substr(0, 1)) > 0;
  };
  const CsvTable::Gap gap = table_.gap_above(last + 1);
  const bool stands_apart = gap.blank + gap.separated > table_.gap_above(last).blank;
  if (number(last, 0) || stands_apart || (starts_with_digit(last) && !starts_with_digit(last + 1)))
    drop_rows_after(last);
}

// The majority of its cells decides a column's kind, so that one bad cell is reported as an error.
void Sheet::classify_columns() {
  std::vector<std::array<Index, 2>> counts;  // For each column, its text cells and its numbers.
  Index cells = 0;
  for (Index row = first_; row < end(); ++row) {
    counts.resize(std::max(std::ssize(counts), table_.width(row)));
    cells += table_.width(row);
    for (Index column = 0; column < table_.width(row); ++column) {
      const std::string_view cell = table_.cell(row, column);
      if (!cell.empty() && cell != "\"\"") ++counts[column][number(row, column) ? 1 : 0];
    }
  }
  // A small file must not make a huge array of NaNs.
  if (rows() * std::ssize(counts) > 100 * cells) throw Error("its rows differ too much in length");
  for (const auto [text, numbers] : counts) {
    const Column filled = numbers >= text ? Column::numbers : Column::text;
    columns_.push_back(text + numbers > 0 ? filled : Column::empty);
  }
  if (std::ranges::count(columns_, Column::numbers) == 0) {
    throw Error("it has no column of numbers, set apart by commas, semicolons or tabs");
  }
}

void Sheet::find_header(std::optional<bool> has_header) {
  // Titles may hold numbers, as "Rate,360" does, and so may a header, as "time,1,2" does.
  Index clean = first_;
  while (clean < end() && (has_text_among_numbers(clean) || !has_number(clean))) ++clean;
  const bool follows_names = first_ > 0 && table_.width(first_ - 1) >= width();
  if (clean > first_ && clean < end() &&
      (!has_number(clean - 1) || (!follows_names && !number(clean - 1, 0)))) {
    first_ = clean;
  }
  // pandas numbers the columns that have no names, and leaves its index without one.
  bool is_numbered = first_ == 0 && table_.cell(0, 0).empty();
  for (Index column = 1; column < width(); ++column) is_numbered &= number(0, column) == column - 1;
  const bool has_names = first_ > 0 && (width() == 1 || table_.width(first_ - 1) > 1);
  if (rows() > 1 && !has_names && has_header.value_or(is_numbered)) {
    header_ = first_++;
    return;
  }
  while (first_ > 0 && table_.cell(first_ - 1, 0) == "\"\"" && width() == 1) --first_;
  while (first_ > 0 && !has_header.value_or(false) && is_invalid_sample(first_ - 1)) --first_;
  if (first_ == 0 || !has_header.value_or(true)) return;

  header_ = first_ - 1;
  const bool has_units_row = first_ > 1 && width() > 1 && table_.width(first_ - 2) == width() &&
                             is_named_like_time(table_.cell(first_ - 2, 0)) &&
                             !is_named_like_time(name(0));
  if (has_units_row) header_ = first_ - 2;
}

}  // namespace weft::formats
