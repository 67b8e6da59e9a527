// The stages of a run, which the public run() and the `weft` command both go through. The command
// parses its flags between them, because it learns an operation's flags from its plugin.
#pragma once

#include <weft/io/run.hpp>
#include <weft/registry.hpp>

#include "runs/options/settings.hpp"
#include "runs/session.hpp"

namespace weft::io {

/// Finds the plugins, and joins the other ranks if the backend has any. Until then every process
/// reports its own errors, so this checks only the settings "backend" and "plugin".
Registry open_registry(Settings settings, Session& session);

/// The operation as the backend in the settings declares it.
const OperationInfo& describe_operation(const Registry& registry, const std::string& name,
                                        Settings settings);

/// Checks the settings, and runs one operation, once or on a batch.
std::vector<Report> run_operation(const Registry& registry, const OperationInfo& operation,
                                  Settings settings, Session& session);

/// Ends a message about an option that a pipeline does not take as a whole.
inline constexpr const char* step_option_hint = " (for one step, use --set STEP.KEY=VALUE)";

/// Checks and runs the [[step]] tables of a config.
std::vector<Report> run_pipeline(const Registry& registry, const Config& config,
                                 const Options& overrides, Session& session);

}  // namespace weft::io
