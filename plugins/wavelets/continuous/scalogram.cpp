#include <wavelets/continuous/scalogram.hpp>

#include <wavelets/continuous/canvas.hpp>
#include <wavelets/continuous/mean_power.hpp>

#include <algorithm>
#include <numeric>

namespace weft::wavelets::continuous {
namespace {

constexpr Interval plot_x{110, 110 + MeanPower::most_bins};
constexpr Interval plot_y{40, 460};
constexpr Interval bar_x{plot_x.end + 20, plot_x.end + 40};
constexpr Index tick_length = 6;
constexpr int range_in_db = 60;

constexpr Colour paper{255, 255, 255};
constexpr Colour ink{32, 32, 32};
constexpr Colour missing_colour{0, 150, 150};

double mixed(double a, double b, double share) { return share == 0 ? a : a + share * (b - a); }

Colour mixed(Colour a, Colour b, double share) {
  for (int i = 0; i < 3; ++i)
    a[i] = static_cast<std::uint8_t>(std::lround(mixed(a[i], b[i], share)));
  return a;
}

/// It goes from black through violet and orange to pale yellow, and brightens all the way.
Colour colour_of(double decibels) {
  if (std::isnan(decibels)) return missing_colour;
  constexpr std::array<Colour, 6> stops{
      {{0, 0, 8}, {56, 16, 104}, {140, 38, 120}, {220, 76, 84}, {250, 160, 60}, {252, 250, 190}}};
  const double place = std::clamp(1 + decibels / range_in_db, 0.0, 1.0) * (stops.size() - 1);
  const auto below = lesser(static_cast<std::size_t>(place), stops.size() - 2);
  return mixed(stops[below], stops[below + 1], place - static_cast<double>(below));
}

/// The multiples of 1, 2 or 5 times a power of ten between two numbers. There are at most about
/// `most`.
std::vector<double> linear_ticks(double low, double high, int most, double least_spacing = 0) {
  const double rough = greater((high - low) / most, least_spacing);
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  const double ratio = rough / decade;
  const double spacing = decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
  std::vector<double> ticks;
  const double first = std::ceil(low / spacing);
  for (int i = 0; i <= most && (first + i) * spacing <= high * (1 + 1e-12); ++i)
    ticks.push_back((first + i) * spacing);
  return ticks;
}

std::vector<double> logarithmic_ticks(double low, double high) {
  const double decades = std::log10(high / low);
  if (decades < 1) return linear_ticks(low, high, 8);
  const int stride = static_cast<int>(decades / 12) + 1;
  std::vector<double> ticks;
  for (auto power = static_cast<int>(std::floor(std::log10(low)));
       std::pow(10, power) <= high * (1 + 1e-12); power += stride) {
    for (const int digit : {1, 2, 5}) {
      const double tick = digit * std::pow(10, power);
      if (tick >= low && tick <= high && (digit == 1 || decades < 4.5)) ticks.push_back(tick);
    }
  }
  return ticks;
}

/// Up to seven digits, in at most eight characters for a round number.
std::string label_of(double number) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), number, std::chars_format::general, 7).ptr};
}

class Scalogram {
 public:
  Scalogram(const Setup& setup, const std::vector<double>& power, const Tensor& picture)
      : setup_(setup),
        canvas_(picture),
        bins_(std::ssize(power) / std::ssize(setup.scales)),
        order_(setup.scales.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](Index row) { return setup.scales[row].frequency; });
    low_ = setup.scales[order_.front()].frequency;
    high_ = setup.scales[order_.back()].frequency;
    if (high_ < 1.001 * low_) {
      low_ /= 1.1;
      high_ *= 1.1;
    }
    const double peak = peak_of(power);
    for (const double value : power) decibels_.push_back(10 * std::log10(value / peak + 1e-12));
  }

  void draw(std::string_view title) const {
    const Shape shape = scalogram_shape();
    canvas_.fill({0, shape[1]}, {0, shape[0]}, paper);
    for (const Interval x : {plot_x, bar_x}) canvas_.fill(x.grown(1), plot_y.grown(1), ink);
    for (Index y = plot_y.begin; y < plot_y.end; ++y) draw_line(y);
    draw_time_axis();
    draw_frequency_axis();
    draw_colour_bar();
    canvas_.write(plot_x.end - Canvas::width_of(title), heading_top, title, ink);
  }

 private:
  static constexpr Index heading_top = 10;

  /// The ends of a signal with a trend would outshine the rest, so places near them count only if
  /// there is nothing else.
  [[nodiscard]] double peak_of(const std::vector<double>& power) const {
    double anywhere = std::numeric_limits<double>::min();
    double inside = 0;
    for (Index i = 0; const double value : power) {
      const Index bin = i % bins_;
      const Index from_end = lesser(bin, bins_ - 1 - bin) * setup_.samples / bins_;
      if (static_cast<double>(from_end) > 3 * setup_.scales[i++ / bins_].cone)
        inside = greater(inside, value);
      anywhere = greater(anywhere, value);
    }
    return inside > 1e-8 * anywhere ? inside : anywhere;
  }

  static double share_of_height(Index y) {
    return static_cast<double>(y - plot_y.begin) / static_cast<double>(plot_y.size() - 1);
  }

  static Index y_at(double share) {
    return plot_y.begin + std::lround(share * static_cast<double>(plot_y.size() - 1));
  }

  /// A line of pixels lies between two scales. It is paler outside the cone of influence.
  void draw_line(Index y) const {
    const double frequency = high_ * std::pow(low_ / high_, share_of_height(y));
    const auto frequency_of = [&](Index row) { return setup_.scales[row].frequency; };
    const auto next = std::ranges::lower_bound(order_, frequency, {}, frequency_of);
    const Index above = next == order_.end() ? order_.back() : *next;
    const Index below = next == order_.begin() ? above : *(next - 1);
    const double gap = std::log(frequency_of(above) / frequency_of(below));
    const double between = gap > 0 ? std::log(frequency / frequency_of(below)) / gap : 0;
    const double share = gap > 0.2 ? std::round(between) : between;  // Distant rows do not blend.

    const double cone = setup_.scales[below].cone * frequency_of(below) / frequency;
    const auto width = static_cast<double>(plot_x.size());
    const auto outside = static_cast<Index>(
        std::lround(lesser(cone / static_cast<double>(setup_.samples), 1.0) * width));
    for (Index x = 0; x < plot_x.size(); ++x) {
      const Index bin = x * bins_ / plot_x.size();
      const Colour colour =
          colour_of(mixed(decibels_[below * bins_ + bin], decibels_[above * bins_ + bin], share));
      const Index from_end = lesser(x, plot_x.size() - 1 - x);
      const double paleness = from_end >= outside ? 0 : from_end == outside - 1 ? 1 : 0.4;
      canvas_.fill(Interval{x, x + 1}.shifted(plot_x.begin), {y, y + 1},
                   mixed(colour, paper, paleness));
    }
  }

  void write_centred(Index x, Index top, std::string_view text) const {
    canvas_.write(x - Canvas::width_of(text) / 2, top, text, ink);
  }

  void draw_time_axis() const {
    const double duration = static_cast<double>(setup_.samples) / setup_.sample_rate.value_or(1);
    for (const double tick : linear_ticks(0, duration, 8, setup_.sample_rate ? 0 : 1)) {
      const Index x = plot_x.begin + std::lround(tick / duration * plot_x.size());
      canvas_.fill({x, x + 1}, {plot_y.end, plot_y.end + tick_length}, ink);
      write_centred(x, plot_y.end + 2 * tick_length, label_of(tick));
    }
    write_centred((plot_x.begin + plot_x.end) / 2, plot_y.end + 38,
                  setup_.sample_rate ? "Time (s)" : "Time (samples)");
  }

  void draw_frequency_axis() const {
    for (const double tick : logarithmic_ticks(low_, high_)) {
      const Index y = y_at(std::log(high_ / tick) / std::log(high_ / low_));
      const std::string label = label_of(tick);
      canvas_.fill({plot_x.begin - tick_length, plot_x.begin}, {y, y + 1}, ink);
      canvas_.write(plot_x.begin - 2 * tick_length - Canvas::width_of(label),
                    y - Canvas::text_height / 2, label, ink);
    }
    canvas_.write(plot_x.begin, heading_top,
                  setup_.sample_rate ? "Frequency (Hz)" : "Frequency (cycles/sample)", ink);
  }

  void draw_colour_bar() const {
    for (Index y = plot_y.begin; y < plot_y.end; ++y)
      canvas_.fill(bar_x, {y, y + 1}, colour_of(-range_in_db * share_of_height(y)));
    for (int below_peak = 0; below_peak <= range_in_db; below_peak += 10) {
      const Index y = y_at(static_cast<double>(below_peak) / range_in_db);
      canvas_.fill({bar_x.end, bar_x.end + tick_length}, {y, y + 1}, ink);
      canvas_.write(bar_x.end + 2 * tick_length, y - Canvas::text_height / 2, label_of(-below_peak),
                    ink);
    }
    canvas_.write(bar_x.begin, heading_top, "dB", ink);
  }

  const Setup& setup_;
  Canvas canvas_;
  Index bins_;
  std::vector<Index> order_;  // The rows, from the lowest frequency up.
  std::vector<double> decibels_;
  double low_, high_;
};

}  // namespace

Shape scalogram_shape() { return {plot_y.end + 64, bar_x.end + 62, 3}; }

void draw_scalogram(const Setup& setup, std::string_view title, const std::vector<double>& power,
                    const Tensor& picture) {
  Scalogram(setup, power, picture).draw(title);
}

}  // namespace weft::wavelets::continuous
