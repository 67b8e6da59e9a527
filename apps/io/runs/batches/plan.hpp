// Decides which files of a batch run side by side, and on how many workers.
#pragma once

#include "runs/batches/workers.hpp"
#include "runs/pipelines/pipeline.hpp"

namespace weft::io {

/// A typical file, and how many times its work each rank has.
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
