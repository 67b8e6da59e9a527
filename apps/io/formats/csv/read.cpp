// Converts a sheet's cells to an array, and keeps the rest of the file in an attribute.
#include <algorithm>

#include "files/text.hpp"
#include "formats/csv/csv.hpp"
#include "formats/csv/dialect.hpp"
#include "formats/csv/signals.hpp"

namespace weft::formats {
namespace {

OwnedData read_numbers(const Sheet& sheet, const Selection& selection) {
  const CsvTable& table = sheet.table();
  OwnedData result;
  result.tensor = result.allocate(dtype_of<double>(), selection.shape());
  if (result.tensor.ndim() == 2) result.attributes.emplace_back("channel-axis", 1);
  auto* to = result.tensor.data<double>();
  const Index header = sheet.header().value_or(Sheet::no_row);
  const Index named = header != Sheet::no_row ? table.width(header) : 0;
  for (const Index row : selection.rows) {
    if (row != Sheet::no_row && named > 1 && table.width(row) > named) {
      throw Error(concat("line ", table.line(row), " has ", table.width(row),
                         " cells, and the header on line ", table.line(header), " has ", named,
                         "; mend one of them"));
    }
    for (const Index column : selection.signals) {
      const auto value = sheet.number(row, column);
      if (!value) {
        throw Error(concat("line ", table.line(row), ", column ", sheet.title(column), ": ",
                           excerpt(unquote(table.cell(row, column))),
                           " is not a number; mend it, or pick other --columns"));
      }
      *to++ = *value;
    }
  }
  return result;
}

Options describe_label(const Sheet& sheet, const std::vector<Index>& rows, Index column) {
  std::string cells;
  for (const Index row : rows) {
    std::string cell = unquote(sheet.cell(row, column));
    std::ranges::replace(cell, cell_end, ' ');
    cells.append(cell) += cell_end;
  }
  return {{"column", column}, {"name", sheet.name(column)}, {"cells", std::move(cells)}};
}

Options describe_sheet(const DecodedText& text, const Sheet& sheet, const Selection& selection) {
  Options kept{{"bom", !text.mark.empty()},
               {"crlf", text.utf8.find("\r\n") != std::string::npos},
               {"separator", std::string{sheet.separator()}},
               {"decimal-mark", std::string{sheet.decimal_mark()}}};
  if (selection.rows.size() == 1) return kept;
  Value::List names;
  for (const Index column : selection.signals) names.emplace_back(sheet.name(column));
  if (sheet.header()) kept.emplace_back("names", names);
  Value::List labels;
  for (const Index column : selection.labels)
    labels.emplace_back(describe_label(sheet, selection.rows, column));
  kept.emplace_back("labels", std::move(labels));
  return kept;
}

/// Says which parts of the file are not samples.
void give_notes(const Sheet& sheet, const Selection& selection, const FileOptions& options) {
  if (sheet.first() > 1) {
    options.note(concat("has its first samples on line ", sheet.table().line(sheet.first())));
  }
  if (sheet.footer_line() > 0) {
    options.note(concat("has a total or a footnote, not samples, from line ", sheet.footer_line()));
  }
  if (selection.labels.empty() || !options.columns.empty()) return;
  std::vector<std::string> titles(selection.labels.size());
  std::ranges::transform(selection.labels, titles.begin(),
                         [&](Index column) { return sheet.title(column); });
  options.note(concat("has an axis or labels, not a signal, in column ", join(titles),
                      "; --columns picks the signals"));
}

}  // namespace

OwnedData decode_csv(std::string_view content, const FileOptions& options) {
  require_memory(8 * std::ssize(content));  // The text, its cells and their values, roughly.
  const DecodedText text = decode_text(content);
  const Sheet sheet = sheet_in(text.utf8, options);
  const Selection selection = select_signals(sheet, options);
  OwnedData result = read_numbers(sheet, selection);
  result.attributes.emplace_back("csv", describe_sheet(text, sheet, selection));
  give_notes(sheet, selection, options);
  return result;
}

OwnedData decode_csv_columns(std::string_view content, const FileOptions& options) {
  require_memory(8 * std::ssize(content));
  const DecodedText text = decode_text(content);
  // Here "10,20" is two columns, and not one number with a decimal comma.
  FileOptions dialect = options;
  if (!dialect.separator && text.utf8.find(',') != std::string::npos &&
      text.utf8.find_first_not_of("0123456789+-., \r\n") == std::string::npos)
    dialect.separator = ',';
  const Sheet sheet = sheet_in(text.utf8, dialect);
  OwnedData result;
  std::vector<Index> rows;
  for (Index row = sheet.first(); row < sheet.end(); ++row) {
    // A row of empty cells has missing values.
    rows.insert(rows.end(), sheet.table().gap_above(row).separated, Sheet::no_row);
    rows.push_back(row);
  }
  for (const Index column : sheet.columns_of(Sheet::Column::numbers)) {
    const OwnedData numbers =
        read_numbers(sheet, {.rows = rows, .signals = {column}, .labels = {}});
    result.arrays.emplace_back(sheet.header() ? sheet.name(column) : std::to_string(column + 1),
                               numbers.tensor);
    result.memory.insert(result.memory.end(), numbers.memory.begin(), numbers.memory.end());
  }
  return result;
}

}  // namespace weft::formats
