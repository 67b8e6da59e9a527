// Finds the name that a user meant.
#pragma once

#include <weft/error.hpp>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft {

/// Levenshtein's distance, ignoring case.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced =
          diagonal + (std::tolower(letter & 255) == std::tolower(b[j] & 255) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replaced, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

/// "; did you mean 'X'?" for the candidate nearest to `word`, or nothing if there are none.
inline std::string did_you_mean(const std::string& word,
                                const std::vector<std::string>& candidates) {
  const auto nearest = std::ranges::min_element(
      candidates, {}, [&](const std::string& candidate) { return edit_distance(word, candidate); });
  return nearest == candidates.end() ? "" : concat("; did you mean '", *nearest, "'?");
}

}  // namespace weft
