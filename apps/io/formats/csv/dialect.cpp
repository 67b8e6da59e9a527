#include "formats/csv/dialect.hpp"

#include <algorithm>
#include <set>

#include "files/text.hpp"
#include "formats/csv/axes.hpp"

namespace weft::formats {
namespace {

/// Whether most lines near the start are several numbers with blanks between, as numpy.savetxt
/// writes them.
bool is_split_by_blanks(std::string_view text) {
  const std::string_view sample = sample_of(text);
  if (sample.find('"') != std::string_view::npos) return false;  // Only spreadsheets quote.
  const auto is_number = [](std::string_view word) {
    return is_number_with_either_mark(word) && !word.ends_with(',') && !word.starts_with(',');
  };
  const CsvTable words(sample, ' ');
  Index lead = 0;
  for (Index row = 0; row < words.rows(); ++row) {
    if (!std::ranges::all_of(words.cells(row), is_number)) continue;
    lead += words.width(row) > 1 ? 1 : -1;
  }
  return lead > 0;
}

char likeliest_separator(std::string_view text) {
  const auto separator = guess_separator(text);
  if (separator.value_or(',') == ',' && is_split_by_blanks(text)) return ' ';
  return separator.value_or(no_separator);
}

std::string_view whole_line(const Sheet& sheet, Index row) {
  const auto cells = sheet.table().cells(row);
  return {cells.front().begin(), cells.back().end()};
}

/// Whether each line is also one number, in which the separator is the decimal mark or groups
/// thousands: 21,5 or 1,024 or 48 512.
bool lines_are_numbers(const Sheet& sheet, char decimal_mark) {
  for (Index row = sheet.first(); row < sheet.end(); ++row) {
    if (!parse_number(whole_line(sheet, row), decimal_mark)) return false;
  }
  return true;
}

/// Whether the file shows a sign of having one column: a single name, a row with fewer cells, or a
/// second cell such as 05.
bool must_be_one_column(const Sheet& sheet) {
  bool must = sheet.header().has_value();
  for (Index row = sheet.first(); row < sheet.end(); ++row) {
    const std::string_view second = sheet.cell(row, 1);
    must |= sheet.table().width(row) < sheet.width() ||
            (second.size() > 1 && second[0] == '0' && second[1] >= '0' && second[1] <= '9');
  }
  return must;
}

/// Whether the first cells count the rows, or the second cells cannot be decimals. A program pads
/// all decimals with zeros or none, so 21,10 and 20,7 are not 21.10 and 20.7.
bool must_be_columns(const Sheet& sheet) {
  std::set<std::size_t> lengths;
  bool is_padded = false;
  for (Index row = sheet.first(); row < sheet.end(); ++row) {
    const std::string_view second = sheet.cell(row, 1);
    lengths.insert(second.size());
    is_padded |= second.size() > 1 && second.ends_with('0');
  }

  return (is_padded && lengths.size() > 1) ||
         (sheet.rows() > steps_beyond_chance && steps_evenly(sheet, 0));
}

/// Whether each line is really one number. Throws Error if it may as well be several.
bool is_one_column(const Sheet& sheet, const FileOptions& options) {
  constexpr Index most_groups = 4;
  const char separator = sheet.separator();
  const auto header = sheet.header();
  if ((separator != ',' && separator != ' ') || sheet.width() < 2 || sheet.width() > most_groups)
    return false;
  if (separator == ',' && header && sheet.table().width(*header) > 1) return false;
  const bool with_point = options.decimal_mark != ',' && lines_are_numbers(sheet, '.');
  const bool with_comma = options.decimal_mark != '.' && lines_are_numbers(sheet, ',');
  if (!with_point && !with_comma) return false;
  if (separator == ',' && options.decimal_mark == ',') return true;

  const bool may_name_columns = header && sheet.table().width(*header) == sheet.width();
  if (!may_name_columns && must_be_one_column(sheet)) return true;
  if (must_be_columns(sheet)) return false;
  throw Error(concat("its lines, such as ", excerpt(whole_line(sheet, sheet.first())),
                     ", may be one number or ", sheet.width(), "; give --separator ",
                     separator == ',' ? "comma" : "blank", " for ", sheet.width(), " columns, or ",
                     separator == ',' && !with_point ? "--decimal comma" : "--separator none",
                     " for one"));
}

/// Throws Error if rows differ in length as they would if commas also grouped thousands. With a
/// header, the reader finds that by the number of names.
void require_plain_commas(const Sheet& sheet) {
  if (sheet.separator() != ',' || sheet.header()) return;
  Index shorter = 0;
  Index longer = 0;
  for (Index row = sheet.first(); row < sheet.end(); ++row) {
    const std::string_view last = sheet.cell(row, sheet.width() - 1);
    if (!last.empty() && std::min(last.find_first_not_of("0123456789"), last.size()) != 3) return;
    (last.empty() ? shorter : longer) = sheet.table().line(row);
  }
  if (shorter == 0) return;
  throw Error(
      concat("line ", longer, " has more cells than line ", shorter, ", as if commas grouped ",
             "thousands; save it without those, or give --separator comma if all set cells apart"));
}

/// A last row that lacks both its line end and its last cells has been truncated.
void require_whole_last_row(const Sheet& sheet, std::string_view text) {
  const CsvTable& table = sheet.table();
  const Index last = sheet.end() - 1;
  const bool ends_in_cell = text.find_last_of("\r\n\t;|,\" ") != text.size() - 1;
  if (!ends_in_cell || sheet.footer_line() > 0 || sheet.rows() < 2 ||
      table.width(last) >= table.width(last - 1))
    return;
  throw Error(concat("it is truncated: line ", table.line(last), " has ", table.width(last), " of ",
                     sheet.width(), " cells, and no end; copy it again, or remove that line"));
}

}  // namespace

Sheet sheet_in(std::string_view text, const FileOptions& options) {
  std::optional<char> stated = options.separator;
  const std::size_t line_end = std::min(text.find_first_of("\r\n"), text.size());
  if (const std::string line = lower_case(unquote(text.substr(0, line_end)));
      line.starts_with("sep=") && line.size() > 4) {
    stated = stated.value_or(line[4]);
    text.remove_prefix(line_end);
  }
  Sheet sheet(text, stated ? *stated : likeliest_separator(text), options);
  if (!stated && is_one_column(sheet, options)) sheet = Sheet(text, no_separator, options);
  if (!stated) require_plain_commas(sheet);
  require_whole_last_row(sheet, text);
  if (const std::string_view cell = sheet.doubtful_number(); !cell.empty()) {
    throw Error(concat(excerpt(unquote(cell)), " may be ", parse_number(cell, '.').value_or(0),
                       " or ", parse_number(cell, ',').value_or(0),
                       "; give --decimal point for the first, or --decimal comma for the second"));
  }
  return sheet;
}

}  // namespace weft::formats
