// The stages of a run, which the public run() and the `weft` command both go through. The command
// parses its flags between them, because it learns an operation's flags from its plugin.
#pragma once

#include <weft/io/run.hpp>
#include <weft/registry.hpp>

#include "runs/pipelines/task.hpp"

namespace weft::io {

/// Finds the plugins, and joins the other ranks if the backend has any. Until then every process
/// reports its own errors, so this checks only the settings "backend" and "plugin".
Registry open_registry(Settings settings, Session& session);

/// Checks and runs an operation, a pipeline, a batch or a sweep. It returns the reports that the
/// session keeps.
std::vector<Report> run_request(const Registry& registry, const Request& request, Session& session);

}  // namespace weft::io
