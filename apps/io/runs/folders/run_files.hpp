// Which files in a folder belong to a bake or a training run.
#pragma once

#include <set>

#include "runs/options/settings.hpp"

namespace weft::io {

/// Lists the names that the run in a folder has written, one on each line after the heading.
inline constexpr const char* file_list_name = ".weft-files";
inline constexpr std::string_view file_list_heading = "# weft-files 1";

/// Whether the settings ask for that port's file at each frame.
bool is_written(const PortInfo& port, const Settings& settings);

/// The value of the operation's option `frames`, if it has one.
std::optional<Index> planned_last_frame(const OperationInfo& operation, const Settings& settings);

/// Whether a run with these settings would write a file of that name, from `first_frame` on.
bool may_write(const OperationInfo& operation, const Settings& settings, const std::string& name,
               Index first_frame = 0);

// The earlier run in a folder may be another operation's. These two try `operation` first, and load
// the other tools only if it leaves a file unexplained.

/// Those of `names` whose name and content show that a run wrote them, whatever the list says.
std::set<std::string> recognised_files(const std::filesystem::path& folder,
                                       const std::set<std::string>& names,
                                       const OperationInfo& operation, const Registry& registry);

/// The names in the folder's list, of which some may have been deleted since, and the frames that
/// continue a listed series. In a folder with no list, such as one of release 1.0, it returns the
/// recognised files. Throws InputError if a later Weft wrote the list.
std::set<std::string> files_of_run_in(const std::filesystem::path& folder,
                                      const OperationInfo& operation, const Registry& registry);

/// Whether the folder has a list, and every file in it. Event files may have been deleted.
bool has_listed_files(const std::filesystem::path& folder);

/// The sorted names in a folder; none if it is not a folder.
std::vector<std::string> names_in(const std::filesystem::path& folder);

}  // namespace weft::io
