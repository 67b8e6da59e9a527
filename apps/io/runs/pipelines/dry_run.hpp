// --dry-run: checks the steps, and changes no file.
#pragma once

#include "runs/pipelines/steps.hpp"
#include "runs/run_context.hpp"

namespace weft::io {

/// Adds a report for each step, with what it would read and write, and its memory. A step that
/// needs an earlier one's result is checked without its inputs.
void rehearse_steps(const RunContext& run, const std::vector<Step>& steps, Session& session,
                    std::vector<Report>& reports);

}  // namespace weft::io
