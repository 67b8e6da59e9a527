// Makes the record of a run's steps, and compares a repeated run with its record.
#pragma once

#include "runs/records/recorded_options.hpp"
#include "runs/records/run_record.hpp"
#include "runs/run_context.hpp"

namespace weft::io {

/// The record of steps whose outputs all lie in `outputs`, for a run.toml in `home`.
RunRecord record_of_steps(const RunContext& run, const std::vector<Step>& steps,
                          const std::filesystem::path& home, const std::filesystem::path& outputs);

/// Gives the record its own folder as its `output`, unless the only step has an output of that
/// name.
void name_own_folder(RunRecord& record, const Step& first);

/// The record for the folder of a step that writes one. It has the steps that feed that one too.
RunRecord record_of_folder(const RunContext& run, const std::vector<Step>& steps, std::size_t step);

/// Adds the files that the steps read, for each file of a batch, without those that they write.
void add_recorded_inputs(const RunContext& run, const std::vector<Step>& steps,
                         const std::filesystem::path& home, std::vector<InputRecord>& inputs);

/// If the run's config is a record, this warns of all that may keep the run from repeating it.
/// `replaced` has the options that the user has given anew.
void compare_with_record(const RunContext& run, const std::vector<Step>& steps,
                         const Options& replaced, Session& session);

}  // namespace weft::io
