// The options that a checkpoint stores, with which --resume goes on.
#pragma once

#include "runs/checkpoints/checkpoint.hpp"
#include "runs/options/settings.hpp"

namespace weft::cli {

/// The settings must have been resolved.
bool asks_to_resume(const OperationInfo& operation, const Settings& settings);

/// The folder that the settings ask to go on in, if they do. They need not have been resolved.
std::optional<std::filesystem::path> folder_to_resume(const OperationInfo& operation,
                                                      Settings settings);

/// Those that decide what a run computes and writes, and not where it runs.
Inherited options_to_pass_on(const OperationInfo& operation, const Settings& settings);

/// The same as JSON, for the checkpoint. Paths are relative to the run's folder.
std::string format_options(const OperationInfo& operation, const Settings& settings);

/// After --resume, gives the settings those of the checkpoint's options that are not given anew.
/// Throws InputError if one of them names code to load: a checkpoint is data, and runs none.
void inherit_stored_options(const OperationInfo& operation, Settings& settings);

/// The flags of the options that a checkpoint of release 1.0 lacks, and that are not given anew.
std::vector<std::string> flags_left_at_defaults(const OperationInfo& operation,
                                                const Settings& settings, const Checkpoint& saved);

}  // namespace weft::cli
