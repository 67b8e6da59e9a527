// Runs the steps for each file of a batch.
#pragma once

#include "runs/batches/batch.hpp"
#include "runs/run_context.hpp"

namespace weft::io {

/// A file that fails does not stop the others. The sink of every rank gets all of the reports.
void run_batch(const RunContext& run, const Batch& batch, Session& session, const ReportSink& sink);

}  // namespace weft::io
