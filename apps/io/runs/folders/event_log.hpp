// A run's metrics as an event file for TensorBoard. Each start of a run writes a file of its own,
// since a TensorBoard that is running does not notice when a file is replaced or cut back.
#pragma once

#include "runs/folders/frame_table.hpp"

namespace weft::io {

/// Whether the name is one that EventLog gives its files.
bool is_event_file_name(const std::string& name);

/// Every rank makes the same calls.
class EventLog {
 public:
  /// Only a solver has events. Its metrics show progress, and a simulator's describe frames.
  static bool is_kept_for(const OperationInfo& operation) { return operation.kind == Kind::solver; }

  /// Chooses a name that comes after those in the folder, as TensorBoard reads them in that order.
  EventLog(const std::filesystem::path& folder, Communicator& ranks);

  /// Goes on from that row of the table, which supersedes the points of an earlier start from its
  /// step on. In a folder without events, all rows up to it are added. -1 starts a new run.
  void start_from(const FrameTable& table, Index last_frame);

  /// Adds a point for each metric that is a number. Its step is the metric `steps`, or else
  /// `frame`.
  void add(Index frame, std::vector<Metric> metrics);

  /// Brings the file up to date, by appending where it can. The last write must have finished.
  SharedFile file();

 private:
  void add_points(Index frame, std::vector<Metric> metrics);

  const Communicator& ranks_;
  std::filesystem::path path_;
  bool has_earlier_files_ = false, has_started_ = false;
  std::string content_;
  std::size_t written_ = 0;
};

}  // namespace weft::io
