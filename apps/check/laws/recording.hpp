// Runs a sample under some conditions, as a host would, and keeps a copy of all that it gives.
#pragma once

#include <list>
#include <optional>

#include "check/laws/sample.hpp"
#include "check/support/guarded_input.hpp"

namespace weft::conformance {

/// What a law varies.
struct Conditions {
  Placement placement;
  int thread_ranks = 1;  ///< Above 1, so many threads take the place of its communicator.
  int fill = 0;          ///< The byte that new memory holds.
  test::Strides strides = test::Strides::dense;

  // A stop is a frame of an operation that bakes, and else a number of steps.
  std::optional<Index> saves_at{};  ///< The stop at which a checkpoint is asked for.
  const Data* resume_from = nullptr;
  Index resumes_at = 0;  ///< The stop at which that was saved.

  std::optional<Index> most_steps{};     ///< The run is abandoned after so many.
  std::optional<double> most_seconds{};  ///< Of processor time. A longer run throws Unsupported.

  /// Throws Unsupported if a run that began at that value of std::clock() has taken too long.
  void check_time(std::clock_t start) const;
};

/// The whole outputs at a frame, or at the end of a run.
struct Snapshot {
  std::optional<Index> frame{};
  Index steps = 0;  ///< Since start().
  std::map<std::string, formats::OwnedData> outputs{};
  std::vector<Metric> metrics{};
};

/// Only that of rank 0 has the outputs and the checkpoint.
struct Recording {
  std::vector<Snapshot> snapshots;                  ///< Never empty.
  bool is_done = false;                             ///< False if the run was cut short.
  std::map<std::string, double> largest_metrics{};  ///< The magnitudes, over all steps.
  std::optional<formats::OwnedData> checkpoint{};   ///< As it would come back from a file.
  std::string changed_input{};                      ///< A port that the operation wrote to.

  [[nodiscard]] Index steps() const { return snapshots.back().steps; }
};

/// On rank 0, a copy of the whole of what the ranks hold parts of.
formats::OwnedData gather_copy(Communicator& ranks, const Data& part, const std::string& port);

/// One rank's instance of an operation, for any number of runs.
class Recorder {
 public:
  Recorder(const Registry& registry, const Sample& sample, const Placement& placement);

  /// The sample must have the options of the first. Throws Error if the operation fails, or breaks
  /// a rule that every host relies on.
  Recording record(const Sample& sample, const Conditions& conditions);

 private:
  void bind(const Sample& sample, const Conditions& conditions);
  Recording take_steps(const Sample& sample, const Conditions& conditions);
  Progress checked_step(const Recording& so_far);
  Snapshot take_snapshot(const Sample& sample);
  formats::OwnedData take_checkpoint();

  const OperationInfo& info_;
  std::shared_ptr<Communicator> ranks_;
  Index recorded_bytes_ = 0;
  std::list<test::GuardedInput> inputs_;
  std::unique_ptr<Operation> operation_;
};

/// From now on, the allocator and the arenas that are created fill new memory with that byte.
void fill_new_memory(int byte);

/// One run of new instances.
Recording record(const Registry& registry, const Sample& sample, const Conditions& conditions);

}  // namespace weft::conformance
