// A run's frames.csv or progress.csv: a row of metrics for each frame.
#pragma once

#include <weft/operation.hpp>

#include <map>

#include "runs/folders/folder.hpp"
#include "runs/folders/folder_terms.hpp"

namespace weft::io {

class FrameTable {
 public:
  explicit FrameTable(const FolderTerms& words) : name_(words.table), columns_{words.frame} {}

  /// Takes over the columns of an earlier run's table, and its rows up to that frame.
  void read(const std::string& text, Index last_frame);

  [[nodiscard]] bool has_row(Index frame) const { return rows_.contains(frame); }

  /// Drops the rows of later frames, so that they can be added again.
  void cut_after(Index last_frame);

  /// A metric that the table lacks gets a new column.
  void set_row(Index frame, const std::vector<Metric>& metrics);

  /// The metrics in a frame's row; none if there is no such row.
  [[nodiscard]] std::vector<Metric> row(Index frame) const;
  /// The sum of a metric over all rows.
  [[nodiscard]] double sum(const std::string& metric) const;

  /// Brings the file in `folder` up to date. Where it can, it only adds the new rows, so that a
  /// run's writes do not grow as the square of its length. The last write must have finished.
  /// With `is_synced`, all rows so far reach the disk.
  SharedFile file(const std::filesystem::path& folder, const Communicator& ranks, bool is_synced);

 private:
  using Cells = std::vector<std::string>;  // With their CSV quotes.

  [[nodiscard]] std::string line_of(Cells cells) const;

  std::string name_;
  Cells columns_;
  std::map<Index, Cells> rows_;
  std::optional<Index> file_size_;  // Unset if the whole file must be rewritten.
  std::string new_lines_;
};

}  // namespace weft::io
