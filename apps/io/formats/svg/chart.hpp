// A chart of lines and dots, as SVG.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft::formats {

struct Chart {
  struct Series {
    std::string name;
    std::vector<double> xs{}, ys{};
    bool is_dotted = false;
    std::vector<double> lows{}, highs{};  ///< The edges of a band at each x, if it has one.
  };

  std::string title, x_label;
  std::vector<Series> series;
  bool has_log_x = false, has_log_y = false;
  /// The ticks along x, in ascending order, from one end of the axis to the other. If there are
  /// none, round values are chosen.
  std::vector<double> ticks{};
  std::vector<std::string> tick_labels{};  ///< Shown instead of the ticks' numbers.
  std::string maker{};  ///< The command that the file names as its maker, if any.

  [[nodiscard]] std::string svg() const;

  /// The `maker` that an SVG file names; nothing if svg() did not write the file.
  static std::optional<std::string> maker_of(std::string_view svg);
};

}  // namespace weft::formats
