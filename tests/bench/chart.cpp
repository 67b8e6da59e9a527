#include "bench/chart.hpp"

#include <weft/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace weft::bench {
namespace {

constexpr int plot_left = 50, plot_right = 400, plot_top = 40, plot_bottom = 270;

/// Okabe and Ito's, which the colour-blind can tell apart.
constexpr std::array palette{"#D55E00", "#E69F00", "#009E73", "#56B4E9", "#0072B2", "#000000"};

std::string label(double x, double y, const char* style, const std::string& words) {
  std::string escaped;
  for (const char letter : words) {
    escaped += letter == '<' || letter == '&' ? concat("&#", +letter, ';') : std::string{letter};
  }
  return concat("<text x='", x, "' y='", y, "' ", style, '>', escaped, "</text>\n");
}

}  // namespace

std::string Chart::svg() const {
  std::vector<double> all;
  for (const Series& line : series) all.insert(all.end(), line.values.begin(), line.values.end());
  const int least = static_cast<int>(std::floor(std::log10(std::ranges::min(all))));
  const int most = static_cast<int>(std::floor(std::log10(std::ranges::max(all)))) + 1;
  const auto x_of = [&](std::size_t tick) {
    return std::lround(
        std::lerp(plot_left, plot_right,
                  (static_cast<double>(tick) + 0.5) / static_cast<double>(ticks.size())));
  };
  const auto y_of = [&](double value) {
    return std::lround(
        std::lerp(plot_bottom, plot_top, (std::log10(value) - least) / (most - least)));
  };

  std::string text =
      "<svg xmlns='http://www.w3.org/2000/svg' width='500' height='315' font-family='sans-serif' "
      "font-size='12'>\n<rect width='500' height='315' fill='white'/>\n" +
      label(plot_left, 22, "font-weight='bold'", title) +
      label((plot_left + plot_right) / 2.0, plot_bottom + 36, "text-anchor='middle'", x_label);
  for (int power = least; power <= most; ++power) {
    for (const int times : {1, 3}) {
      const double value = times * std::pow(10, power);
      if (y_of(value) < plot_top) continue;
      text += concat("<path d='M", plot_left, ' ', y_of(value), 'H', plot_right,
                     "' stroke='#ddd'/>\n") +
              label(plot_left - 6, y_of(value) + 4, "text-anchor='end'", concat(value));
    }
  }
  for (std::size_t i = 0; i < ticks.size(); ++i)
    text += label(x_of(i), plot_bottom + 16, "text-anchor='middle'", ticks[i]);
  for (std::size_t i = 0; i < series.size(); ++i) {
    const char* colour = palette[i % palette.size()];
    text += concat("<polyline fill='none' stroke-width='2' stroke='", colour, "' points='");
    for (std::size_t tick = 0; tick < ticks.size(); ++tick)
      text += concat(x_of(tick), ',', y_of(series[i].values[tick]), ' ');
    text += "'/>\n" + label(plot_right + 12, plot_top + 10 + 18 * i,
                            concat("fill='", colour, '\'').c_str(), series[i].name);
  }
  return text + "</svg>\n";
}

}  // namespace weft::bench
