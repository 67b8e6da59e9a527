// Signals in the columns of a CSV or TSV file. The rest of the file is kept in the attribute `csv`:
//   separator, decimal-mark  text
//   bom, crlf                boolean
//   names                    list     Of the signals, if the file has a header.
//   labels                   list     For each column that is no signal: its `column` from 0, its
//                                     `name`, and its `cells` as one text, each ending in cell_end.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

inline constexpr char cell_end = '\x1E';

/// Returns one signal, or rows x signals, as float64. If the text can be read in two ways, it
/// throws an Error that names the option which settles it.
OwnedData decode_csv(std::string_view content, const FileOptions& options = {});

/// Returns each column of numbers as a named array. Without a header, the names are the columns'
/// numbers, from 1. An empty cell is NaN.
OwnedData decode_csv_columns(std::string_view content, const FileOptions& options);

/// Throws InputError if the array has more than two axes. `data` must outlive the source.
Source encode_csv(const Data& data, bool with_tabs);

/// The file `content`, with `signals` in the cells that decode_csv() reads, and nothing else
/// changed.
std::string rewrite_csv(std::string_view content, const FileOptions& options,
                        const Tensor& signals);

/// A comma-separated row for one of Weft's own tables. Text is quoted so that it stays text.
std::string csv_line(const std::vector<std::string>& cells);

/// Writes a whole number in full, any other number to seven figures, and NaN as an empty cell.
std::string csv_number(double value);

}  // namespace weft::formats
