// Which files in a folder belong to a bake or a training run.
#pragma once

#include <set>

#include "settings.hpp"

namespace weft::cli {

/// Lists the names that the run in a folder has written, one on each line.
inline constexpr const char* file_list_name = ".weft-files";

/// Whether the settings ask for that port's file at each frame.
bool is_written(const PortInfo& port, const Settings& settings);

/// The value of the operation's option `frames`, if it has one.
std::optional<Index> planned_last_frame(const OperationInfo& operation, const Settings& settings);

/// Whether a run with these settings would write a file of that name, from `first_frame` on.
bool may_write(const OperationInfo& operation, const Settings& settings, const std::string& name,
               Index first_frame = 0);

/// The names in the folder's list, of which some may have been deleted since. In a folder with no
/// list, such as one of release 1.0, the files are recognised by their names and their content.
std::set<std::string> files_of_run_in(const std::filesystem::path& folder,
                                      const Registry& registry);

/// None if it is no folder.
std::vector<std::string> names_in(const std::filesystem::path& folder);

}  // namespace weft::cli
