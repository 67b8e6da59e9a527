// Where a table's numbers are, among its titles, header, units, totals and footnotes.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv/table.hpp"
#include "formats/file_options.hpp"

namespace weft::formats {

bool is_named_like_time(std::string_view name);

/// Rows are numbered as in the CsvTable. The samples are the rows from first() to end().
class Sheet {
 public:
  enum class Column : std::uint8_t { empty, numbers, text };

  /// The row of a sample for which the file has only an empty line.
  static constexpr Index no_row = -1;

  /// Throws Error if it has no column of numbers.
  Sheet(std::string_view text, char separator, const FileOptions& options);

  [[nodiscard]] const CsvTable& table() const { return table_; }
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] char decimal_mark() const { return decimal_mark_; }

  /// A cell whose mark could be either, if no cell and no option settles which it is.
  [[nodiscard]] std::string_view doubtful_number() const { return doubtful_; }

  [[nodiscard]] std::optional<Index> header() const { return header_; }
  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] Index end() const { return table_.rows(); }
  [[nodiscard]] Index rows() const { return end() - first_; }
  [[nodiscard]] Index width() const { return std::ssize(columns_); }
  [[nodiscard]] Column kind(Index column) const { return columns_[column]; }

  /// The line on which totals or footnotes follow the samples, or 0.
  [[nodiscard]] Index footer_line() const { return footer_line_; }

  [[nodiscard]] std::string_view cell(Index row, Index column) const {
    return row == no_row ? "" : table_.cell(row, column);
  }
  [[nodiscard]] std::optional<double> number(Index row, Index column) const {
    return parse_number(cell(row, column), decimal_mark_);
  }

  /// The cell's number, or NaN for text.
  [[nodiscard]] double value(Index row, Index column) const {
    return number(row, column).value_or(NAN);
  }

  [[nodiscard]] std::vector<Index> columns_of(Column wanted) const;

  /// The column's name; empty if there is no header.
  [[nodiscard]] std::string name(Index column) const;

  /// The column's number from 1, and its name, for a message.
  [[nodiscard]] std::string title(Index column) const;

 private:
  [[nodiscard]] bool has_number(Index row) const;
  [[nodiscard]] bool has_text_among_numbers(Index row) const;
  [[nodiscard]] bool is_invalid_sample(Index row) const;
  void drop_rows_after(Index last);
  void drop_totals();
  void choose_decimal_mark();
  void drop_footnotes();
  void classify_columns();
  void find_header(std::optional<bool> has_header);

  CsvTable table_;
  char separator_;
  char decimal_mark_ = '.';
  std::string_view doubtful_;
  Index first_ = 0;
  Index footer_line_ = 0;
  std::optional<Index> header_;
  std::vector<Column> columns_;
};

}  // namespace weft::formats
