// Finds the name that a user meant.
#pragma once

#include <weft/error.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn the first 200
/// bytes of one word into those of the other. Case is ignored, and `_` is the same as `-`.
std::size_t edit_distance(std::string_view a, std::string_view b);

/// The nearest of the candidates that `word` could be a misspelling or an abbreviation of.
std::optional<std::string> near_miss(std::string_view word,
                                     const std::vector<std::string>& candidates);

/// "; did you mean 'X'?" for a near miss, and else `otherwise`.
std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates,
                         std::string_view otherwise = "");

}  // namespace weft
