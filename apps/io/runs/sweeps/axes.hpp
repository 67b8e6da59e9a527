// The keys of a [sweep] table with their lists, and the combinations of those.
#pragma once

#include "runs/pipelines/task.hpp"

namespace weft::io {

struct Axis {
  std::string key;  ///< A key within a table or a step is spelled with dots.
  Value::List values;
  /// The values from this one on are from flags, so their paths start from the working directory.
  std::size_t first_from_flag = 0;
  std::optional<std::size_t> chosen{};  ///< The only value to run, if a flag names one.
};

/// What becomes of a swept key that a flag sets: it leaves the sweep, or the flag chooses its
/// value. A value that the list lacks is added to it.
enum class FlaggedAxis : std::uint8_t { dropped, chosen };

class Axes {
 public:
  /// Whether the config has a [sweep] table, or the overrides add to one. A `sweep` that is text is
  /// an option of the operation's own.
  static bool are_in(const Request& request);

  /// Throws InputError if the table is wrong, or too large.
  Axes(Request request, FlaggedAxis flagged);

  /// In the order of the file.
  [[nodiscard]] const std::vector<Axis>& all() const { return axes_; }
  [[nodiscard]] Options as_table() const;
  [[nodiscard]] Index combinations() const;

  /// For each axis, the position of its value in a combination. The last changes fastest.
  [[nodiscard]] std::vector<std::size_t> positions(Index combination) const;
  [[nodiscard]] Options values(Index combination) const;

  /// Whether the combination has every value that a flag has chosen.
  [[nodiscard]] bool is_chosen(Index combination) const;

  /// The request without its sweep, and with those values.
  [[nodiscard]] Request request_for(Index combination) const;

 private:
  void add_axes(const Options& table, const std::string& prefix, bool is_from_flag);
  void add_axis(const std::string& key, const Value& values, bool is_from_flag);
  /// Returns whether the flag has chosen a value of the axis.
  bool apply_flag(Axis& axis, const std::string& key, const Value& value,
                  FlaggedAxis flagged) const;
  [[nodiscard]] bool is_same_value(const Axis& axis, std::size_t position, const Value& flag) const;
  [[nodiscard]] std::string place_of(const std::string& key, bool is_from_flag) const;

  Request fixed_;
  std::vector<Axis> axes_;
};

}  // namespace weft::io
