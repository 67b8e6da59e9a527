// Decides which files of a batch run side by side, and on how many workers.
#pragma once

#include "runs/batches/batch.hpp"
#include "runs/items/workers.hpp"
#include "runs/pipelines/pipeline.hpp"

namespace weft::io {

/// A typical one of the files, which together are `times` its work.
struct BatchSample {
  Index file;
  double times;
};

BatchSample sample_of(const Batch& batch, std::span<const Index> files);

struct BatchPlan {
  Workers workers{};
  int threads = 1;             ///< For all workers together.
  std::vector<Index> files{};  ///< Those for the workers. The others run alone afterwards.
};

/// `jobs` is the number of workers that the user has asked for.
BatchPlan plan_batch(const Pipeline& pipeline, const Batch& batch, std::vector<Index> files,
                     std::optional<int> jobs);

}  // namespace weft::io
