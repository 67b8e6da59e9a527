// Stores a run's options in its checkpoint, and restores them for --resume.
#pragma once

#include "runs/checkpoints/checkpoint.hpp"
#include "runs/options/settings.hpp"

namespace weft::io {

/// What a checkpoint says about the run that made it, besides its options.
struct Origin {
  /// For each option that names inputs, their SHA-256 in a list. An input from another step has
  /// that step's digest and inputs.
  Options inputs{};
  std::vector<std::string> summed_metrics{};
};

/// The settings must have been resolved.
bool asks_to_resume(const OperationInfo& operation, const Settings& settings);

/// Where the run keeps its checkpoint: in its folder, or beside its first output. The settings must
/// have been resolved.
std::optional<std::filesystem::path> checkpoint_path(const OperationInfo& operation,
                                                     const Settings& settings);

/// That path, if the settings ask to resume. They need not have been resolved.
std::optional<std::filesystem::path> checkpoint_to_resume(const OperationInfo& operation,
                                                          Settings settings);

/// The options that decide what a run computes and writes, without those that say where it runs.
std::vector<OptionInfo> stored_options(const OperationInfo& operation);
StoredOptions options_to_pass_on(const OperationInfo& operation, const Settings& settings);

/// Those options and the origin as JSON, for the checkpoint. Paths are relative to its folder.
std::string format_options(const OperationInfo& operation, const Settings& settings,
                           const Origin& origin);

/// The origin in that JSON.
Origin origin_in(const Options& stored);

/// With --resume, adds the checkpoint's options to the settings, unless the user has given them
/// again. Throws InputError if one of them names code to load, since a checkpoint must never run
/// any.
void inherit_stored_options(const OperationInfo& operation, Settings& settings);

/// The flags that take their defaults, because neither a checkpoint of release 1.0 nor the user
/// gives them.
std::vector<std::string> flags_left_at_defaults(const OperationInfo& operation,
                                                const Settings& settings, const Checkpoint& saved);

}  // namespace weft::io
