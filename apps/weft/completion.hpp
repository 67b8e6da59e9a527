// What a shell may offer for the word that is being typed.
#pragma once

#include <string>
#include <vector>

namespace weft::cli {

/// `words` follow the program's name, and the last is the unfinished one. None means a file's name.
std::vector<std::string> completions(const std::vector<std::string>& words);

}  // namespace weft::cli
