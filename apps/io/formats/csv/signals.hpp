// Which cells of a sheet are samples of signals, and which columns are axes or labels.
#pragma once

#include <vector>

#include "formats/csv/sheet.hpp"

namespace weft::formats {

struct Selection {
  std::vector<Index> rows;     ///< The rows of the samples; Sheet::no_row for a missing one.
  std::vector<Index> signals;  ///< Columns, in the order that they were asked for.
  std::vector<Index> labels;   ///< Columns of text, and axes.

  /// The array's shape, which has one axis for a single signal or a single row.
  [[nodiscard]] std::vector<Index> shape() const;
};

/// Throws Error if the sheet leaves the signals in doubt, and `options` do not settle them.
Selection select_signals(const Sheet& sheet, const FileOptions& options);

}  // namespace weft::formats
