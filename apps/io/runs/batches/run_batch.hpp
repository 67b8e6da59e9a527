// Runs the steps for each file of a batch.
#pragma once

#include "runs/batches/batch.hpp"

namespace weft::io {

/// A file that fails does not stop the others. Every rank gets all of the reports.
std::vector<Report> run_batch(const Registry& registry, const std::vector<Step>& steps,
                              const Batch& batch, Session& session);

}  // namespace weft::io
