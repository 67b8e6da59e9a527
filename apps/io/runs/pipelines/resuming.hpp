// Decides which steps --resume passes over.
#pragma once

#include "files/files.hpp"
#include "runs/pipelines/steps.hpp"
#include "runs/run_context.hpp"

namespace weft::io {

/// The report of a step that need not run now. One that has no record of its own need not if all
/// the steps that read it need not. Rank 0 decides, and every rank must call it.
std::optional<Report> report_if_up_to_date(const RunContext& run, const std::vector<Step>& steps,
                                           std::size_t step, Communicator& ranks);

/// The reports of all steps, if none of them needs to run. It needs no other rank.
std::optional<std::vector<Report>> reports_if_up_to_date(const RunContext& run,
                                                         const std::vector<Step>& steps);

/// Removes the temporary files that a killed run of these steps has left.
void remove_leftovers(const std::vector<Step>& steps, formats::Leftovers& leftovers);

}  // namespace weft::io
