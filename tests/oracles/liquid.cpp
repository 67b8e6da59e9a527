#include "oracles/liquid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace weft::oracle {

using namespace test;

double sloshing_error(const Runner& runner, Index length, const Options& more) {
  using std::numbers::pi;
  const double cell = 1 / static_cast<double>(length);
  Value::List slices;
  for (Index i = 0; i < length; ++i) {
    const double x = (static_cast<double>(i) + 0.5) * cell;
    slices.emplace_back(box({x + cell / 2, 0, 0}, {x + 1.5 * cell, 0.5 + cell, 9}) +
                        Options{{"velocity", triple({0.15 * std::sin(pi * x), 0, 0})}});
  }
  Simulation wave(runner,
                  tank(length, length * 3 / 4, 2, cell) + Options{{"liquid", slices}} + more);
  std::vector<double> crossings;  // In frames, when the centre of mass passes the middle.
  double before = 1;
  for (Index frame = 1; frame < 200 && crossings.size() < 3; ++frame) {
    wave.run_to(frame);
    const double offset = mean(column(wave.get("particles"), 0)) - 0.5 - cell;
    if (offset * before < 0)
      crossings.push_back(static_cast<double>(frame) - offset / (offset - before));
    before = offset;
  }
  const double period = 2 * pi / std::sqrt(earth_gravity * pi * std::tanh(pi / 2));
  return std::abs((crossings.at(2) - crossings[0]) / 30 / period - 1);
}

DamBreak dam_break(const Runner& runner, Index width, double last_time) {
  // Phil. Trans. R. Soc. A 244, 312-324: its tables, and for the last four, its figure 3.
  constexpr std::array times{0.41, 0.84, 1.19, 1.43, 1.63, 1.83,  1.98,  2.20,  2.32, 2.51,
                             2.65, 2.83, 2.98, 3.11, 3.33, 4.034, 5.091, 6.306, 7.439};
  constexpr std::array fronts{1.11, 1.22, 1.44, 1.67, 1.89, 2.11,  2.33,  2.56,  2.78,  3.00,
                              3.22, 3.44, 3.67, 3.89, 4.11, 4.944, 6.980, 8.966, 10.963};
  constexpr double a = 0.05715;
  constexpr double fps = 200;
  const double cell = a / static_cast<double>(width);
  Simulation dam(
      runner, tank(std::lround(2 * last_time) * width, width * 12 / 5, 4, cell) +
                  Options{{"fps", fps}, {"liquid", box({0, 0, 0}, {a + cell, 2 * a + cell, 9})}});
  DamBreak result;
  for (Index frame = 0; result.times.empty() || result.times.back() < last_time; ++frame) {
    dam.run_to(frame);
    std::vector<double> xs = column(dam.get("particles"), 0);
    const auto front = xs.end() - 1 - std::ssize(xs) / 1000;
    std::ranges::nth_element(xs, front);
    result.times.push_back(static_cast<double>(frame) / fps * std::sqrt(2 * earth_gravity / a) +
                           DamBreak::time_shift);
    result.fronts.push_back((*front - cell) / a);
  }
  for (std::size_t i = 0; i < times.size() && times[i] <= last_time; ++i) {
    const auto after = std::ranges::lower_bound(result.times, times[i]) - result.times.begin();
    const double share =
        (times[i] - result.times[after - 1]) / (result.times[after] - result.times[after - 1]);
    result.error = std::max(
        result.error,
        std::abs(std::lerp(result.fronts[after - 1], result.fronts[after], share) / fronts[i] - 1));
    result.measured_times.push_back(times[i]);
    result.measured_fronts.push_back(fronts[i]);
  }
  return result;
}

}  // namespace weft::oracle
