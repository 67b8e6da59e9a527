// A line chart with a logarithmic y axis, as SVG.
#pragma once

#include <string>
#include <vector>

namespace weft::bench {

struct Chart {
  struct Series {
    std::string name;
    std::vector<double> values;  ///< Positive, and one for each tick.
  };

  std::string title, x_label;
  std::vector<std::string> ticks;
  std::vector<Series> series;

  [[nodiscard]] std::string svg() const;
};

}  // namespace weft::bench
