// Runs one step, with the records that make its result traceable.
#pragma once

#include "runs/jobs/job.hpp"
#include "runs/pipelines/steps.hpp"
#include "runs/run_context.hpp"

namespace weft::io {

/// `make_inputs` gives the data from earlier steps. The report's status is `done` afterwards.
void run_step(const RunContext& run, const std::vector<Step>& steps, std::size_t step, Job& job,
              const std::function<GivenInputs()>& make_inputs, KeptOutputs& kept, Report& report,
              Session& session);

/// Fills in the options, the inputs and the outputs, if the run has a report or is dry.
void add_provenance(const RunContext& run, const std::vector<Step>& steps, std::size_t step,
                    Report& report);

/// The step's inputs as its checkpoint stores them; see Origin.
Options input_digests(const RunContext& run, const std::vector<Step>& steps, std::size_t step);

}  // namespace weft::io
