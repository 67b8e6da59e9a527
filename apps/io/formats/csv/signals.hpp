// Which cells of a sheet are samples of signals, and which columns are axes or labels.
#pragma once

#include <vector>

#include "formats/csv/sheet.hpp"

namespace weft::formats {

struct Selection {
  std::vector<Index> rows;     ///< Of the samples; Sheet::no_row for one that is missing.
  std::vector<Index> signals;  ///< Columns, in the order that they were asked for.
  std::vector<Index> labels;   ///< Columns of text, and axes.

  /// Of the array: one axis for a single signal or a single row.
  [[nodiscard]] std::vector<Index> shape() const;
};

/// Throws Error if the sheet leaves that in doubt, and `options` do not settle it.
Selection select_signals(const Sheet& sheet, const FileOptions& options);

}  // namespace weft::formats
