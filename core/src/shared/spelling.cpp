#include <weft/spelling.hpp>

#include <algorithm>
#include <numeric>

namespace weft {
namespace {

/// The part of a word that is compared, without what does not count as a difference.
std::string folded(std::string_view word) {
  std::string letters(word.substr(0, 200));
  for (char& letter : letters) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    if (letter == '_') letter = '-';
  }
  return letters;
}

/// Allows one slip in every three letters, up to three slips. A flag's dashes are not letters.
bool is_near(std::string_view word, std::string_view candidate) {
  while (word.starts_with('-')) word.remove_prefix(1);
  while (candidate.starts_with('-')) candidate.remove_prefix(1);
  if (word.size() >= 3 && folded(candidate).starts_with(folded(word))) return true;
  const std::size_t letters = std::max(word.size(), candidate.size());
  return edit_distance(word, candidate) <= std::min<std::size_t>(letters / 3, 3);
}

}  // namespace

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const std::string from = folded(a), to = folded(b);
  std::vector<std::size_t> row(to.size() + 1), above(row), two_above(row);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 0; i < from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i + 1;
    for (std::size_t j = 0; j < to.size(); ++j) {
      row[j + 1] = std::min({above[j] + (from[i] == to[j] ? 0 : 1), above[j + 1] + 1, row[j] + 1});
      if (i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j])
        row[j + 1] = std::min(row[j + 1], two_above[j - 1] + 1);
    }
  }
  return row.back();
}

std::optional<std::string> near_miss(std::string_view word,
                                     const std::vector<std::string>& candidates) {
  std::optional<std::string> nearest;
  for (const std::string& candidate : candidates) {
    if (is_near(word, candidate) &&
        (!nearest || edit_distance(word, candidate) < edit_distance(word, *nearest)))
      nearest = candidate;
  }
  return nearest;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates,
                         std::string_view otherwise) {
  const std::optional<std::string> meant = near_miss(word, candidates);
  return meant ? concat("; did you mean ", excerpt(*meant), '?') : std::string(otherwise);
}

}  // namespace weft
