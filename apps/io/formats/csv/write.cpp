#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <numeric>

#include "files/text.hpp"
#include "formats/csv/csv.hpp"
#include "formats/csv/dialect.hpp"
#include "formats/csv/signals.hpp"

namespace weft::formats {
namespace {

/// Attributes may come from an edited file, so an item of the wrong type counts as missing.
template <class T>
const T& item(const Options& table, std::string_view name) {
  static const T missing{};
  const T* found = find_item<T>(table, name);
  return found != nullptr ? *found : missing;
}

/// A column to write, which holds either a signal or labels.
struct Column {
  std::string name;
  std::optional<Index> signal{};
  std::string_view cells{};  // The labels that are still to be written.
};

/// The signals, with the names and labels that still fit them.
std::vector<Column> columns_of(const Tensor& signals, const Options& kept) {
  const auto& names = item<Value::List>(kept, "names");
  std::vector<Column> columns;
  for (Index signal = 0; signal < signals.shape(1); ++signal) {
    const bool is_named = std::ssize(names) == signals.shape(1);
    const auto* name = is_named ? names[signal].get_if<std::string>() : nullptr;
    columns.push_back({name != nullptr ? *name : "", signal});
  }
  for (const Value& value : item<Value::List>(kept, "labels")) {
    const auto* label = value.get_if<Options>();
    if (label == nullptr) continue;
    const auto& cells = item<std::string>(*label, "cells");
    if (std::ranges::count(cells, cell_end) != signals.shape(0)) continue;
    const Index place = std::clamp<Index>(item<Index>(*label, "column"), 0, std::ssize(columns));
    columns.insert(columns.begin() + place, {item<std::string>(*label, "name"), {}, cells});
  }
  return columns;
}

/// An apostrophe keeps a spreadsheet from running the text as a formula.
std::string text_cell(std::string_view text, char separator, char decimal_mark) {
  const bool is_number = parse_number(text, decimal_mark).has_value();
  const std::size_t start = text.find_first_not_of(" \t\r\n");
  const bool is_formula = !is_number && start < text.size() && text.find_first_of("=+-@") == start;
  // Whoever opens the file may split it at another separator.
  const bool needs_quotes = text.find_first_of(is_number ? "\"" : "\"\r\n\t;,") < text.size() ||
                            text.find(separator) < text.size();
  std::string cell = is_formula ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return needs_quotes ? '"' + cell + '"' : cell;
}

/// The shortest text that reads back as the same integer or double.
std::string number_cell(const Tensor& signals, Index row, Index signal, char decimal_mark) {
  return visit_type(signals, [&]<class T>(T) -> std::string {
    const std::conditional_t<std::is_integral_v<T>, decltype(+T{}), double> value =
        +signals.data<T>()[row * signals.stride(0) + signal * signals.stride(1)];
    if (std::isnan(value)) return "NaN";
    std::array<char, 32> digits{};
    char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
    std::replace(digits.begin(), end, '.', decimal_mark);
    return {digits.begin(), end};
  });
}

void stream_csv(const Data& data, bool with_tabs, const Sink& sink) {
  const auto& kept = item<Options>(data.attributes, "csv");
  std::vector<Column> columns = columns_of(data.tensor, kept);
  const bool has_header =
      std::ranges::any_of(columns, [](const Column& column) { return !column.name.empty(); });

  // Decimal commas stay only where they cannot be taken for separators.
  const bool had_commas = item<std::string>(kept, "decimal-mark") == ",";
  const bool had_semicolons = item<std::string>(kept, "separator") == ";";
  const char decimal_mark = had_commas && (has_header || columns.size() > 1) ? ',' : '.';
  const char separator = with_tabs ? '\t' : had_semicolons || had_commas ? ';' : ',';
  const std::string_view line_end = item<bool>(kept, "crlf") ? "\r\n" : "\n";

  std::string text(item<bool>(kept, "bom") ? "\uFEFF" : "");
  for (Index row = has_header ? -1 : 0; row < data.tensor.shape(0); ++row) {
    for (Column& column : columns) {
      if (&column != columns.data()) text += separator;
      if (row < 0) {
        text += text_cell(column.name, separator, decimal_mark);
      } else if (column.signal) {
        text += number_cell(data.tensor, row, *column.signal, decimal_mark);
      } else {
        const std::size_t end = column.cells.find(cell_end);
        text += text_cell(column.cells.substr(0, end), separator, decimal_mark);
        column.cells.remove_prefix(end + 1);
      }
    }
    text += line_end;
    if (text.size() >= 1 << 20) sink(std::exchange(text, {}));
  }
  sink(text);
}

}  // namespace

std::string csv_line(const std::vector<std::string>& cells) {
  std::vector<std::string> safe(cells.size());
  std::ranges::transform(cells, safe.begin(),
                         [](const std::string& cell) { return text_cell(cell, ',', '.'); });
  return join(safe, ",") + '\n';
}

std::string csv_number(double value) {
  return std::isnan(value) ? ""
                           : concat(std::setprecision(value == std::trunc(value) ? 16 : 7), value);
}

Source encode_csv(const Data& data, bool with_tabs) {
  if (data.tensor.ndim() > 2) refuse_shape(data.tensor, "rows x signals");
  return [&data, with_tabs](const Sink& sink) { stream_csv(data, with_tabs, sink); };
}

std::string rewrite_csv(std::string_view content, const FileOptions& options,
                        const Tensor& signals) {
  const DecodedText text = decode_text(content);
  const Sheet sheet = sheet_in(text.utf8, options);
  const Selection selection = select_signals(sheet, options);
  const auto refuse = [](const char* cause) {
    throw InputError(concat(cause, ", so the rest of it cannot be kept; write to another file"));
  };
  if (signals.shape() != selection.shape()) refuse("the result has another shape than the input");

  // The cells are replaced in the order of the text, whatever the order of --columns.
  std::vector<Index> order(selection.signals.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index signal) { return selection.signals[signal]; });
  std::string result;
  const char* copied = text.utf8.data();
  for (Index row = 0; row < std::ssize(selection.rows); ++row) {
    for (const Index signal : order) {
      const std::string number = selection.rows.size() == 1
                                     ? number_cell(signals, signal, 0, sheet.decimal_mark())
                                     : number_cell(signals, row, signal, sheet.decimal_mark());
      const std::string_view cell = sheet.cell(selection.rows[row], selection.signals[signal]);
      if (number == "NaN" && std::isnan(parse_number(cell, sheet.decimal_mark()).value_or(0)))
        continue;
      if (cell.empty() || cell.data() < copied)
        refuse("the result has a number where the input has no cell");
      result.append(copied, cell.begin()) +=
          text_cell(number, sheet.separator(), sheet.decimal_mark());
      copied = cell.end();
    }
  }
  const auto bytes = transcode(result.append(copied), "UTF-8", text.encoding);
  if (!bytes) throw Error(concat("its text cannot be put back into ", text.encoding));
  return std::string(text.mark) + *bytes;
}

}  // namespace weft::formats
