// The flags that settle what a file does not say, such as which page is meant or a sound's rate.
#pragma once

#include "formats/file_options.hpp"
#include "runs/options/settings.hpp"

namespace weft::cli {

/// Those that can apply to the operation's ports, under the names that they have for it.
std::vector<OptionInfo> file_flags(const OperationInfo& operation);

/// Throws InputError if their values contradict each other.
formats::FileOptions file_options_from(const OperationInfo& operation, const Settings& settings);

}  // namespace weft::cli
