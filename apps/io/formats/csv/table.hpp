// The cells of a text file, as spreadsheets save them.
#pragma once

#include <weft/tensor.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::formats {

/// In order of preference. The comma is last, since it may also be a decimal mark.
inline constexpr std::string_view csv_separators = "\t;|,";

/// As a separator, it makes every line a single cell.
inline constexpr char no_separator = '\n';

/// The cells are views of the text. Empty rows are left out. If the separator is a blank, any run
/// of blanks and tabs counts as one.
class CsvTable {
 public:
  /// Throws Error if a quote is never closed.
  CsvTable(std::string_view text, char separator);

  [[nodiscard]] Index rows() const { return std::ssize(lines_); }
  [[nodiscard]] Index line(Index row) const { return lines_[row]; }

  /// The lines that were left out just above a row.
  struct Gap {
    Index blank = 0;      ///< Lines with nothing on them.
    Index separated = 0;  ///< Lines with only separators.
  };
  [[nodiscard]] Gap gap_above(Index row) const { return gaps_[row]; }

  /// A row's cells with their quotes, and without the empty cells at its end.
  [[nodiscard]] std::span<const std::string_view> cells(Index row) const {
    return {cells_.data() + starts_[row], cells_.data() + starts_[row + 1]};
  }
  [[nodiscard]] Index width(Index row) const { return starts_[row + 1] - starts_[row]; }
  [[nodiscard]] std::string_view cell(Index row, Index column) const {
    return column < width(row) ? cells(row)[column] : "";
  }

  void drop_last_row() {
    starts_.pop_back();
    lines_.pop_back();
    gaps_.pop_back();
  }

 private:
  std::vector<std::string_view> cells_;
  std::vector<Index> starts_{0};
  std::vector<Index> lines_;
  std::vector<Gap> gaps_;
};

std::string unquote(std::string_view cell);

/// Returns NaN for a cell that is empty or marks a missing value, and nothing for text. Thousands
/// may be separated by the other mark, a space or an apostrophe.
std::optional<double> parse_number(std::string_view cell, char decimal_mark);

/// Whether a cell that is not empty parses with a decimal point or a decimal comma.
bool is_number_with_either_mark(std::string_view cell);

/// The start of the text, which is enough to tell its dialect: 64 KiB, or more for very wide rows.
std::string_view sample_of(std::string_view text);

/// Nothing if none of `csv_separators` splits a line with a number in it.
std::optional<char> guess_separator(std::string_view text);

}  // namespace weft::formats
