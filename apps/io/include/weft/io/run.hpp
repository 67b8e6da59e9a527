// Runs operations from files to files, as the `weft` command does. docs/library.md has examples.
//
// Options have the names of the command's long flags, such as "output", "backend", "resume" and
// "plugin". Both functions throw InputError for bad options or input, Error if the run fails, and
// Stopped if the host stops it. They return one report for each step, file of a batch and
// combination of a sweep. A file or a combination that fails throws nothing: its report has the
// error, and the others go on.
#pragma once

#include <weft/io/callbacks.hpp>
#include <weft/io/report.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace weft::io {

/// Does what `weft OPERATION --KEY VALUE...` does.
std::vector<Report> run(const std::string& operation, const Options& options,
                        const Callbacks& callbacks = {});

/// Does what `weft run CONFIG --set KEY=VALUE...` does. In a pipeline, the key "STEP.KEY" overrides
/// an option of one step.
std::vector<Report> run_config(const std::filesystem::path& config, const Options& overrides = {},
                               const Callbacks& callbacks = {});

}  // namespace weft::io
