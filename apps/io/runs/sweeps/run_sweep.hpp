// Runs every combination of a sweep into a folder of its own, and writes the table and the charts.
#pragma once

#include "runs/run_context.hpp"
#include "runs/sweeps/sweep.hpp"

namespace weft::io {

/// A combination that fails does not stop the others. The sink of every rank gets all of the
/// reports.
void run_sweep(const RunContext& run, const Sweep& sweep, Session& session, const ReportSink& sink);

}  // namespace weft::io
