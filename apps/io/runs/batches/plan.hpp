// Decides which files of a batch run side by side, and on how many workers.
#pragma once

#include "runs/batches/workers.hpp"
#include "runs/pipelines/pipeline.hpp"

namespace weft::io {

/// A typical file of a batch. Each rank's share of the batch is `times` that file's work.
struct BatchSample {
  Index file;
  double times;
};

BatchSample sample_of(const Batch& batch, int ranks);

struct BatchPlan {
  Workers workers{};
  std::vector<Index> files{};  ///< Those for the workers. The others run alone afterwards.
};

BatchPlan plan_batch(const Pipeline& pipeline, const Batch& batch, std::vector<Index> files);

}  // namespace weft::io
