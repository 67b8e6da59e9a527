#include "formats/csv/table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "files/text.hpp"

namespace weft::formats {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// Where the cell that starts at `at` ends; npos if its quote is never closed.
std::size_t end_of_cell(std::string_view text, std::size_t at, char separator) {
  const bool tab_is_blank = separator == ' ';
  const auto is_blank = [&](char letter) {
    return letter == ' ' || (tab_is_blank && letter == '\t');
  };
  // A # that makes the header a comment belongs to the first name, and is not a cell.
  while (at < text.size() && (is_blank(text[at]) || text[at] == '#')) ++at;
  while (at < text.size() && text[at] == '"') {  // A doubled quote closes and opens again.
    at = text.find('"', at + 1);
    if (at++ == npos) return npos;
  }
  while (at < text.size() && text[at] != separator && text[at] != '\n' && text[at] != '\r' &&
         (!tab_is_blank || text[at] != '\t')) {
    ++at;
  }
  return at;
}

std::string_view inside_quotes(std::string_view cell) {
  const bool is_quoted = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
  return is_quoted ? cell.substr(1, cell.size() - 2) : cell;
}

std::optional<double> parse_plain(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Moves the digits before the decimal mark from `text` to `plain`, without thousands separators.
void take_whole_part(std::string_view& text, char decimal_mark, std::string& plain) {
  const auto digits = [](std::string_view rest) {
    return static_cast<std::size_t>(std::ranges::find_if_not(rest, is_digit) - rest.begin());
  };
  const std::size_t leading = digits(text);
  const bool may_group = leading >= 1 && leading <= 3 && text[0] != '0';
  plain += text.substr(0, leading);
  text.remove_prefix(leading);
  if (!may_group) return;
  for (const std::string_view mark :
       {decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F"}) {
    while (text.starts_with(mark) && digits(text.substr(mark.size())) == 3) {
      plain += text.substr(mark.size(), 3);
      text.remove_prefix(mark.size() + 3);
    }
  }
}

}  // namespace

CsvTable::CsvTable(std::string_view text, char separator) {
  Index line = 1;
  Gap gap;
  for (std::size_t at = 0; at < text.size(); ++line) {
    const Index row_line = line;
    for (bool goes_on = true; goes_on;) {
      const std::size_t end = end_of_cell(text, at, separator);
      if (end == npos) throw Error(concat("line ", line, " opens a quote that is never closed"));
      cells_.push_back(trim(text.substr(at, end - at)));
      if (cells_.back().starts_with('"')) line += std::ranges::count(cells_.back(), '\n');
      goes_on = end < text.size() && text[end] != '\n' && text[end] != '\r';
      at = end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
    }
    // A lone "" is how a missing value is told from an empty row.
    const bool is_lone = std::ssize(cells_) == starts_.back() + 1;
    while (std::ssize(cells_) > starts_.back() &&
           (is_lone ? cells_.back() : inside_quotes(cells_.back())).empty()) {
      cells_.pop_back();
    }
    if (std::ssize(cells_) == starts_.back()) {
      ++(is_lone ? gap.blank : gap.separated);
      continue;
    }
    gaps_.push_back(std::exchange(gap, {}));
    starts_.push_back(std::ssize(cells_));
    lines_.push_back(row_line);
  }
}

std::string unquote(std::string_view cell) {
  const std::string_view inside = inside_quotes(cell);
  std::string text;
  for (std::size_t at = 0; at < inside.size(); ++at) {
    text += inside[at];
    if (inside.size() != cell.size() && inside.substr(at).starts_with("\"\"")) ++at;
  }
  return text;
}

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  std::string_view text = trim(inside_quotes(cell));
  if (const auto number = decimal_mark == '.' ? parse_plain(text) : std::nullopt) return number;
  constexpr auto missing = std::to_array<std::string_view>({"", "na", "n/a", "#n/a", "null"});
  if (text.size() <= 4 && std::ranges::count(missing, lower_case(text)) > 0) return NAN;

  std::string plain;
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (!text.starts_with(sign)) continue;
    if (sign != "+") plain = '-';
    text.remove_prefix(sign.size());
    break;
  }
  take_whole_part(text, decimal_mark, plain);
  if (text.starts_with(decimal_mark == '.' ? ',' : '.')) return std::nullopt;
  for (const char letter : text) plain += letter == decimal_mark ? '.' : letter;
  return parse_plain(plain);
}

bool is_number_with_either_mark(std::string_view cell) {
  return !cell.empty() && (parse_number(cell, '.') || parse_number(cell, ','));
}

std::string_view sample_of(std::string_view text) {
  constexpr std::size_t usual = 1 << 16;
  constexpr int fewest_line_ends = 8;
  std::size_t end = 0;
  for (int i = 0; i < fewest_line_ends && end < text.size(); ++i)
    end = text.find_first_of("\r\n", end + 1);
  return text.substr(0, std::max(end, usual));
}

// A separator scores for each line that it splits into cells with a number among them.
std::optional<char> guess_separator(std::string_view text) {
  const std::string_view sample = sample_of(text);
  std::array<Index, csv_separators.size()> scores{};
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const char separator = csv_separators[i];
    bool is_split = false;
    bool has_number = false;
    for (std::size_t at = 0, end = 0; end < sample.size(); at = end + 1) {
      end = std::min(end_of_cell(sample, at, separator), sample.size());
      const std::string_view cell = trim(sample.substr(at, end - at));
      has_number |= is_number_with_either_mark(cell);
      if (end < sample.size() && sample[end] == separator) {
        is_split = true;
        continue;
      }
      scores[i] += is_split && has_number ? 1 : 0;
      is_split = has_number = false;
    }
  }
  const Index best = std::ranges::max(scores);
  const auto* first = std::ranges::find_if(scores, [&](Index score) { return 2 * score > best; });
  if (best == 0) return std::nullopt;
  return csv_separators[first - scores.begin()];
}

}  // namespace weft::formats
