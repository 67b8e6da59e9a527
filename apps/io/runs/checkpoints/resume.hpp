// Stores a run's options in its checkpoint, and restores them for --resume.
#pragma once

#include "runs/checkpoints/checkpoint.hpp"
#include "runs/options/settings.hpp"

namespace weft::io {

/// The settings must have been resolved.
bool asks_to_resume(const OperationInfo& operation, const Settings& settings);

/// The folder to resume, if the settings ask for that. They need not have been resolved.
std::optional<std::filesystem::path> folder_to_resume(const OperationInfo& operation,
                                                      Settings settings);

/// The options that decide what a run computes and writes, without those that say where it runs.
StoredOptions options_to_pass_on(const OperationInfo& operation, const Settings& settings);

/// Those options as JSON, for the checkpoint. Paths are relative to the run's folder.
std::string format_options(const OperationInfo& operation, const Settings& settings);

/// With --resume, adds the checkpoint's options to the settings, unless the user has given them
/// again. Throws InputError if one of them names code to load, since a checkpoint must never run
/// any.
void inherit_stored_options(const OperationInfo& operation, Settings& settings);

/// The flags that take their defaults, because neither a checkpoint of release 1.0 nor the user
/// gives them.
std::vector<std::string> flags_left_at_defaults(const OperationInfo& operation,
                                                const Settings& settings, const Checkpoint& saved);

}  // namespace weft::io
