// A chart of lines and dots, as SVG.
#pragma once

#include <string>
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

  [[nodiscard]] std::string svg() const;
};

}  // namespace weft::formats
