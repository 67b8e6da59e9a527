// The resolved options of a run, as a report or a run.toml holds them.
#pragma once

#include <functional>

#include "runs/pipelines/steps.hpp"

namespace weft::io {

/// Gives the text for a path that starts in the working directory.
using PathSpelling = std::function<std::string(const std::filesystem::path&)>;

/// For a report: as the run has used it.
std::string path_as_used(const std::filesystem::path& path);

/// For a config in the folder `home`. A path within `outputs` is spelled as seen from there.
PathSpelling paths_for_config(const std::filesystem::path& home,
                              const std::filesystem::path& outputs);

/// Every option of the step that has a value, but for those that only steer the run.
Options recorded_options(const std::vector<Step>& steps, std::size_t step,
                         const PathSpelling& spell);

/// The same for a whole run. Several steps, or one that has a name, become [[step]] tables.
Options recorded_options(const std::vector<Step>& steps, const Settings& whole,
                         const RunControls& controls, const PathSpelling& spell);

}  // namespace weft::io
