#include <poisson/edits/track.hpp>

#include <poisson/edits/warp.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <numeric>

namespace weft::poisson {
namespace {

using Columns = std::map<std::string, std::vector<double>>;

std::vector<double> numbers_in(const Tensor& column) {
  std::vector<double> numbers(column.shape(0));
  visit_type(column, [&]<class T>(T) {
    for (Index row = 0; row < column.shape(0); ++row)
      numbers[row] = static_cast<double>(column.data<T>()[row * column.stride(0)]);
  });
  return numbers;
}

/// The columns of a file without a header are named by their numbers, from 1.
std::string meaning_of(std::string name, std::size_t columns) {
  if (columns == 3 && name == "1") return "frame";
  if (columns <= 3 && name == std::to_string(columns - 1)) return "x";
  if (columns <= 3 && name == std::to_string(columns)) return "y";
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  if (name.starts_with("frame")) return "frame";
  return name == "rotation" || name == "angle" ? "rotate" : name;
}

Columns columns_of(const Data& track, const Context& context) {
  constexpr std::array known{"frame", "x", "y", "scale", "rotate"};
  Columns columns;
  std::vector<std::string> others;
  for (const auto& [name, column] : track.arrays) {
    const std::string meaning = meaning_of(name, track.arrays.size());
    if (std::ranges::find(known, meaning) == known.end()) {
      others.push_back(excerpt(name));
    } else if (column.ndim() != 1 || column.size() == 0 ||
               column.size() != track.arrays[0].second.size()) {
      throw InputError("the track's columns must be lists of one length, and not empty");
    } else if (!columns.emplace(meaning, numbers_in(column)).second) {
      throw InputError(concat("the track has two columns named ", meaning, "; remove one"));
    }
  }
  if (!columns.contains("x") || !columns.contains("y")) {
    throw InputError(
        "the track lacks a column of numbers named x or y; give it a header, such as frame,x,y");
  }
  if (!others.empty()) context.note(concat("the track's columns ", join(others), " are not used"));
  return columns;
}

/// A tracker leaves x and y blank where it has lost its point.
void drop_lost_rows(Columns& columns, const Context& context) {
  const Index rows = std::ssize(columns["x"]);
  for (Index row = rows - 1; row >= 0; --row) {
    if (!std::isnan(columns["x"][row]) && !std::isnan(columns["y"][row])) continue;
    for (auto& [name, column] : columns) column.erase(column.begin() + row);
  }
  if (columns["x"].empty()) throw InputError("the track has no row with both x and y");
  if (const Index lost = rows - std::ssize(columns["x"]); lost > 0)
    context.note(concat("the track lacks x or y in ", lost, " of its rows, which are skipped"));
}

void require_within(const Columns& columns, const std::string& name, double least, double most) {
  if (!columns.contains(name)) return;
  for (std::size_t row = 0; const double value : columns.at(name)) {
    if (std::isnan(value) || value < least || value > most) {
      throw InputError(concat("the track has a ", name, " of ", value, " at frame ",
                              columns.at("frame")[row], "; it must be a number from ", least,
                              " to ", most));
    }
    ++row;
  }
}

}  // namespace

Track::Track(const Data& columns, const Context& context) {
  if (!columns) return;
  Columns named = columns_of(columns, context);
  if (!named.contains("frame")) {
    named["frame"].resize(named["x"].size());
    std::iota(named["frame"].begin(), named["frame"].end(), 0);
  }
  drop_lost_rows(named, context);
  for (const char* name : {"frame", "x", "y"}) require_within(named, name, -1e9, 1e9);
  require_within(named, "scale", least_scale, 1 / least_scale);
  require_within(named, "rotate", -most_degrees, most_degrees);

  frames_ = named["frame"];
  const std::size_t rows = frames_.size();
  if (const auto fault = std::ranges::adjacent_find(frames_, std::greater_equal());
      fault != frames_.end()) {
    throw InputError(concat("the track's frames must rise, and ", fault[1], " follows ", fault[0]));
  }
  if (frames_[0] > 0) {
    context.note(concat("the track starts at frame ", frames_[0],
                        ", and the patch waits there until then; frames count from 0"));
  }
  named["scale"].resize(rows, 1);
  named["rotate"].resize(rows, 0);
  for (std::size_t row = 0; row < rows; ++row) {
    positions_.push_back(
        {named["x"][row], named["y"][row], named["scale"][row], named["rotate"][row]});
  }
}

Position Track::at(Index frame) const {
  if (frames_.empty()) return {};
  const auto time = static_cast<double>(frame);
  const auto next = std::ranges::upper_bound(frames_, time) - frames_.begin();
  if (next == 0) return positions_.front();
  if (next == std::ssize(frames_)) return positions_.back();
  const double share = (time - frames_[next - 1]) / (frames_[next] - frames_[next - 1]);
  const auto between = [&](double Position::* member) {
    return std::lerp(positions_[next - 1].*member, positions_[next].*member, share);
  };
  return {between(&Position::x), between(&Position::y), between(&Position::scale),
          between(&Position::rotate)};
}

bool Track::ends_at(Index frame) const {
  return !frames_.empty() && std::floor(frames_.back()) == static_cast<double>(frame);
}

}  // namespace weft::poisson
