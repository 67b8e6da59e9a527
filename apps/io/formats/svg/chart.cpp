#include "formats/svg/chart.hpp"

#include <weft/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "files/text.hpp"

namespace weft::formats {
namespace {

constexpr int plot_left = 50, plot_right = 400, plot_top = 40, plot_bottom = 270;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
constexpr std::array palette{"#0072B2", "#D55E00", "#009E73", "#E69F00", "#000000", "#56B4E9"};

constexpr std::string_view svg_start = "<svg xmlns='http://www.w3.org/2000/svg' width='";
constexpr std::string_view background_end = "' fill='white'/>\n";

/// The picture grows to hold the title and the legend. A letter is taken to be 7 units wide.
std::string opening_of(const Chart& chart) {
  std::size_t width = std::max<std::size_t>(520, plot_left + 7 * chart.title.size() + 10);
  for (std::size_t i = 0; i < chart.series.size(); ++i)
    width = std::max(
        width, plot_right + 16 + 7 * (chart.series[i].name.size() + (i < palette.size() ? 0 : 4)));
  const std::size_t height = std::max<std::size_t>(315, plot_top + 10 + 18 * chart.series.size());
  const std::string size = concat(std::min<std::size_t>(width, 1600), "' height='", height);
  return concat(svg_start, size, "' font-family='sans-serif' font-size='12'>\n<rect width='", size,
                background_end);
}

/// More labels along x would run into each other.
constexpr std::size_t most_x_labels = 16;

std::string label(double x, double y, const char* style, std::string words) {
  std::ranges::replace_if(words, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  std::string escaped;
  for (const char letter : printable(words)) {
    const bool is_markup = letter == '<' || letter == '>' || letter == '&';
    escaped += is_markup ? concat("&#", +letter, ';') : std::string{letter};
  }
  return concat("<text x='", x, "' y='", y, "' ", style, '>', escaped, "</text>\n");
}

/// Writes a number as 1.5M or 20k.
std::string short_number(double value) {
  if (std::abs(value) >= 1e6) return concat(value / 1e6, 'M');
  return std::abs(value) >= 1e4 ? concat(value / 1e3, 'k') : concat(value);
}

/// Round tick values whose range covers all finite values of that coordinate.
std::vector<double> ticks_for(const Chart& chart, std::vector<double> Chart::Series::* coordinate,
                              bool is_log) {
  std::vector<double> all;
  for (const Chart::Series& line : chart.series) {
    for (const auto* values : {&(line.*coordinate), &line.lows, &line.highs}) {
      std::ranges::copy_if(*values, std::back_inserter(all),
                           [](double value) { return std::isfinite(value); });
      if (coordinate == &Chart::Series::xs) break;
    }
  }
  if (!is_log) all.push_back(0);
  const auto [least, most] = std::ranges::minmax(all);
  const auto power_below = [](double value) { return std::pow(10, std::floor(std::log10(value))); };
  if (is_log) {
    std::vector<double> ticks{power_below(least)};
    while (ticks.back() < most)
      ticks.push_back(ticks.back() * (ticks.size() % 2 == 1 ? 3 : 10.0 / 3));
    return ticks;
  }
  if (!std::isnormal(most - least)) return {0, 1};
  double step = power_below((most - least) / 6);
  for (const double factor : {2.0, 2.5, 2.0}) step *= (most - least) / step > 6 ? factor : 1;
  std::vector<double> ticks;
  for (auto i = std::lround(std::floor(least / step)); ticks.empty() || ticks.back() < most; ++i)
    ticks.push_back(static_cast<double>(i) * step);
  return ticks;
}

double share_of(double value, const std::vector<double>& ticks, bool is_log) {
  if (ticks.front() == ticks.back()) return 0.5;
  return is_log ? std::log(value / ticks.front()) / std::log(ticks.back() / ticks.front())
                : (value - ticks.front()) / (ticks.back() - ticks.front());
}

}  // namespace

std::optional<std::string> Chart::maker_of(std::string_view svg) {
  const std::size_t end = svg.substr(0, 200).find(background_end);
  if (!svg.starts_with(svg_start) || end == std::string_view::npos) return std::nullopt;
  svg.remove_prefix(end + background_end.size());
  constexpr std::string_view tag = "<desc>";
  if (!svg.starts_with(tag)) return "";
  svg.remove_prefix(tag.size());
  return std::string(svg.substr(0, svg.find('<')));
}

std::string Chart::svg() const {
  const std::vector<double> levels = ticks_for(*this, &Series::ys, has_log_y);
  const std::vector<double> marks =
      ticks.empty() ? ticks_for(*this, &Series::xs, has_log_x) : ticks;
  const auto x_of = [&](double x) {
    return std::round(std::lerp(plot_left, plot_right, share_of(x, marks, has_log_x)));
  };
  const auto y_of = [&](double y) {
    return std::round(std::lerp(plot_bottom, plot_top, share_of(y, levels, has_log_y)));
  };

  std::string text =
      concat(opening_of(*this), maker.empty() ? "" : concat("<desc>", maker, "</desc>\n")) +
      label(plot_left, 22, "font-weight='bold'", title) +
      label((plot_left + plot_right) / 2.0, plot_bottom + 36, "text-anchor='middle'", x_label);
  for (const double y : levels) {
    text += concat("<path d='M", plot_left, ' ', y_of(y), 'H', plot_right, "' stroke='#ddd'/>\n") +
            label(plot_left - 6, y_of(y) + 4, "text-anchor='end'", short_number(y));
  }
  for (std::size_t i = 0; i < marks.size(); i += 1 + (marks.size() - 1) / most_x_labels) {
    text +=
        label(x_of(marks[i]), plot_bottom + 16,
              tick_labels.empty() ? "text-anchor='middle'" : "text-anchor='middle' font-size='10'",
              tick_labels.empty() ? short_number(marks[i]) : tick_labels[i]);
  }
  for (std::size_t i = 0; i < series.size(); ++i) {
    const Series& line = series[i];
    const char* colour = palette[i % palette.size()];
    if (!line.lows.empty()) {
      text += concat("<polygon fill='", colour, "' fill-opacity='0.2' points='");
      for (std::size_t n = 0; n < line.xs.size(); ++n)
        text += concat(x_of(line.xs[n]), ',', y_of(line.highs[n]), ' ');
      for (std::size_t n = line.xs.size(); n-- > 0;)
        text += concat(x_of(line.xs[n]), ',', y_of(line.lows[n]), ' ');
      text += "'/>\n";
    }
    text += concat(
        "<path fill='none' stroke-linecap='round' stroke-width='", line.is_dotted ? 6 : 2,
        "' stroke='", colour,
        i < palette.size() ? "" : concat("' stroke-dasharray='", 12 / (i / palette.size()), " 5"),
        "' d='");
    bool is_joined = false;  // A point that has no value leaves a gap.
    for (std::size_t n = 0; n < line.xs.size(); ++n) {
      const bool has_value = std::isfinite(line.xs[n]) && std::isfinite(line.ys[n]);
      const bool continues = std::exchange(is_joined, has_value && !line.is_dotted);
      if (!has_value) continue;
      text += concat(continues ? 'L' : 'M', x_of(line.xs[n]), ' ', y_of(line.ys[n]),
                     line.is_dotted ? "h0" : "");
    }
    text += "'/>\n" + label(plot_right + 12, plot_top + 10 + 18 * i,
                            concat("fill='", colour, '\'').c_str(),
                            (i < palette.size()       ? ""
                             : i < 2 * palette.size() ? "– – "
                                                      : "- - ") +
                                line.name);
  }
  return text + "</svg>\n";
}

}  // namespace weft::formats
