// The jobs of a run's steps, which pass data to each other in memory.
#pragma once

#include <memory>

#include "runs/jobs/job.hpp"
#include "runs/pipelines/steps.hpp"
#include "runs/run_context.hpp"

namespace weft::io {

class Pipeline {
 public:
  Pipeline(const RunContext& run, const std::vector<Step>& steps, Session& session);

  /// Checks every step's outputs first, so that a mistake in a late step costs no time.
  void check_outputs(const std::vector<Step>& steps);

  /// Moves the steps that have `auto` to a device, if the pipeline as a whole pays for starting it.
  /// `batch_size` says how many times as large as `steps` a batch is. Every rank must call it.
  void choose_backends(const std::vector<Step>& steps, std::optional<double> batch_size = {});

  /// Adds a report for each step, also for one that throws. With --resume, it passes over the steps
  /// that are up to date. `steps` may name other files than before. With `is_last`, each step frees
  /// its memory when it ends, and all reports but the last are passed on at once.
  void run(const std::vector<Step>& steps, bool is_last, std::vector<Report>& reports);

  [[nodiscard]] const std::vector<std::unique_ptr<Job>>& jobs() const { return jobs_; }

  [[nodiscard]] bool has_written() const { return has_written_; }

 private:
  class Pass;

  Work estimate(const std::vector<Step>& steps, bool keeps_files);

  const RunContext& run_;
  Session& session_;
  bool has_written_ = false;
  std::vector<std::unique_ptr<Job>> jobs_;
};

}  // namespace weft::io
