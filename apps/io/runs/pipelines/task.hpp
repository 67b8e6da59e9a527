// Turns what the user has asked for into steps that have been checked.
#pragma once

#include "runs/pipelines/steps.hpp"

namespace weft::io {

/// A config, or an operation's name, with the flags that override its keys.
struct Request {
  std::optional<Config> config;
  std::string operation;  ///< Empty for a pipeline.
  Options overrides;
};

struct Task {
  Settings whole;
  std::vector<Step> steps;
  RunControls controls;
  /// The folder that all outputs have been moved into, and that gets a run.toml. A run has one if
  /// it is a combination of a sweep, a pipeline with an `output`, or a repeat of such a run.
  std::optional<std::filesystem::path> folder{};
};

/// The option that names that folder. `operation` is null for a pipeline.
std::string folder_key(const OperationInfo* operation);

/// The options of a run of one operation. With `has_folder`, they include the one for that folder.
std::vector<OptionInfo> task_options(const OperationInfo& operation, bool has_folder);

/// The operation as the backend in the settings declares it.
const OperationInfo& describe_operation(const Registry& registry, const std::string& name,
                                        Settings settings);

/// For a combination of a sweep, `subfolder` is the name of its folder within the output. With a
/// `session`, this joins the other ranks if any step's backend has some.
Task read_task(const Registry& registry, const Request& request, const std::string& subfolder,
               Session* session);

}  // namespace weft::io
