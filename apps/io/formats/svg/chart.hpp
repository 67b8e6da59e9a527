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
  };

  std::string title, x_label;
  std::vector<Series> series;
  bool has_log_x = false, has_log_y = false;
  /// Ascending. The first and the last are the ends of the x axis. None for round ones.
  std::vector<double> ticks{};
  std::vector<std::string> tick_labels{};  ///< In place of their numbers.
  std::string maker{};  ///< The command that the file names as its maker, if any.

  [[nodiscard]] std::string svg() const;

  /// Nothing if svg() did not write that file.
  static std::optional<std::string> maker_of(std::string_view svg);
};

}  // namespace weft::formats
