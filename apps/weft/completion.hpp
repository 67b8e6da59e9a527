// Tab completion for a shell.
#pragma once

#include <string>
#include <vector>

namespace weft::cli {

/// `words` follow the program's name, and the last one is unfinished. An empty result lets the
/// shell complete a file name.
std::vector<std::string> completions(std::vector<std::string> words);

}  // namespace weft::cli
