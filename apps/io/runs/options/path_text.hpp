// Paths as users write them in options, with ~/ and variables.
#pragma once

#include <filesystem>
#include <string>

namespace weft::io {

/// The path that `text` stands for, where a relative one starts from `base`. Throws InputError,
/// whose message can follow the option's name.
std::filesystem::path path_from(const std::filesystem::path& base, const std::string& text);

/// Text that path_from() takes for exactly this path.
std::string literal_text(const std::filesystem::path& path);

/// The path without its . and .. parts, unless a link before a .. makes those matter.
std::filesystem::path tidy_path(const std::filesystem::path& path);

/// For the files of a run that were moved to FOLDER/earlier-N, this is FOLDER, which the paths that
/// they store start from. Any other folder is returned as it is.
std::filesystem::path folder_before_moving(const std::filesystem::path& folder);

/// The way from `folder` to a path that starts in the working directory. An absolute path is
/// returned as it is, unless it lies within the folder.
std::filesystem::path path_seen_from(const std::filesystem::path& folder,
                                     const std::filesystem::path& path);

/// The part of `path` below `folder`, which is "." for the folder itself, and empty for a path
/// outside it. No link is followed.
std::filesystem::path part_below(const std::filesystem::path& folder,
                                 const std::filesystem::path& path);

}  // namespace weft::io
