#include "bench/chart.hpp"

#include <weft/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace weft::bench {
namespace {

constexpr int plot_left = 50, plot_right = 400, plot_top = 40, plot_bottom = 270;

/// Okabe and Ito's, which the colour-blind can tell apart.
constexpr std::array palette{"#0072B2", "#D55E00", "#009E73", "#E69F00", "#000000", "#56B4E9"};

std::string label(double x, double y, const char* style, const std::string& words) {
  std::string escaped;
  for (const char letter : words) {
    escaped += letter == '<' || letter == '&' ? concat("&#", +letter, ';') : std::string{letter};
  }
  return concat("<text x='", x, "' y='", y, "' ", style, '>', escaped, "</text>\n");
}

/// Round values that hold all of them.
std::vector<double> y_ticks(const Chart& chart) {
  std::vector<double> all;
  for (const Chart::Series& line : chart.series)
    all.insert(all.end(), line.ys.begin(), line.ys.end());
  const auto [least, most] = std::ranges::minmax(all);
  const double step = 2 * std::pow(10, std::floor(std::log10(most / 2)));
  std::vector<double> ticks{chart.has_log_y ? std::pow(10, std::floor(std::log10(least))) : 0};
  while (ticks.back() < most)
    ticks.push_back(chart.has_log_y ? ticks.back() * (ticks.size() % 2 == 1 ? 3 : 10.0 / 3)
                                    : ticks.back() + step);
  return ticks;
}

double share_of(double value, const std::vector<double>& ticks, bool is_log) {
  return is_log ? std::log(value / ticks.front()) / std::log(ticks.back() / ticks.front())
                : (value - ticks.front()) / (ticks.back() - ticks.front());
}

}  // namespace

std::string Chart::svg() const {
  const std::vector<double> levels = y_ticks(*this);
  const auto x_of = [&](double x) {
    return std::round(std::lerp(plot_left, plot_right, share_of(x, ticks, has_log_x)));
  };
  const auto y_of = [&](double y) {
    return std::round(std::lerp(plot_bottom, plot_top, share_of(y, levels, has_log_y)));
  };

  std::string text =
      "<svg xmlns='http://www.w3.org/2000/svg' width='520' height='315' font-family='sans-serif' "
      "font-size='12'>\n<rect width='520' height='315' fill='white'/>\n" +
      label(plot_left, 22, "font-weight='bold'", title) +
      label((plot_left + plot_right) / 2.0, plot_bottom + 36, "text-anchor='middle'", x_label);
  for (const double y : levels) {
    text += concat("<path d='M", plot_left, ' ', y_of(y), 'H', plot_right, "' stroke='#ddd'/>\n") +
            label(plot_left - 6, y_of(y) + 4, "text-anchor='end'", concat(y));
  }
  for (const double x : ticks)
    text += label(x_of(x), plot_bottom + 16, "text-anchor='middle'", concat(x));
  for (std::size_t i = 0; i < series.size(); ++i) {
    const Series& line = series[i];
    const char* colour = palette[i % palette.size()];
    text += concat("<path fill='none' stroke-linecap='round' stroke-width='",
                   line.is_dotted ? 6 : 2, "' stroke='", colour, "' d='");
    for (std::size_t n = 0; n < line.xs.size(); ++n) {
      text += concat(n == 0 || line.is_dotted ? 'M' : 'L', x_of(line.xs[n]), ' ', y_of(line.ys[n]),
                     line.is_dotted ? "h0" : "");
    }
    text += "'/>\n" + label(plot_right + 12, plot_top + 10 + 18 * i,
                            concat("fill='", colour, '\'').c_str(), line.name);
  }
  return text + "</svg>\n";
}

}  // namespace weft::bench
