// Runs several files of a batch at once. Each worker is a thread that reads, computes and writes
// one file at a time, with operations of its own and an equal share of the threads and the memory.
#pragma once

#include <functional>
#include <span>

#include "runs/batches/batch.hpp"

namespace weft::io {

struct Workers {
  int count = 1;
  int threads = 1;                      ///< For all of them together.
  bool share_a_device = false;          ///< If so, only one computes at a time.
  std::vector<std::string> backends{};  ///< For each step, so that `auto` chooses only once.
};

struct FileResult {
  std::vector<std::function<void(Session&)>>
      messages{};                 ///< Each tells a session a note or a status.
  std::vector<Report> reports{};  ///< One for each step, or one failure.
};

/// Calls `finished` on the caller's thread, in the order of `files`. It passes over the files that
/// need more than a worker's share of the memory, which the caller then runs alone.
void run_on_workers(const Workers& workers, const Registry& registry, const Batch& batch,
                    std::span<const Index> files, Session& session,
                    const std::function<void(Index file, FileResult)>& finished);

/// What `run` returns, or else one report of the Error that it throws.
std::vector<Report> reports_or_failure(const std::function<std::vector<Report>()>& run);

}  // namespace weft::io
