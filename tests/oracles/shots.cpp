#include "oracles/shots.hpp"

#include <cmath>
#include <numbers>

namespace weft::oracle {

using namespace test;

Stirring stirred_tank(const Runner& runner, Index side) {
  constexpr Index frames = 120;
  constexpr double degrees = 4.5;  // In a frame.
  const double cell = 2.0 / static_cast<double>(side);
  const Triple half{0.6, 0.3, cell};
  const Value::List keyframes{Options{{"frame", 0}, {"rotation", "0,0,0"}},
                              Options{{"frame", frames},
                                      {"position", "1,0.5,1"},
                                      {"rotation", triple({0, degrees * frames, 0})}},
                              Options{{"frame", frames + 15}, {"position", "1,1.4,1"}}};
  Simulation tank(runner, {{"resolution", Value::List(3, side)},
                           {"cell-size", cell},
                           {"liquid", box({0, 0, 0}, {2, 0.6, 2})},
                           {"obstacle", box({0.4, 0.2, 1 - cell}, {1.6, 0.8, 1 + cell}) +
                                            Options{{"keyframes", keyframes}}}});
  const double volume = tank.progress().metric("volume");
  Stirring result{};
  for (Index frame = 1; frame <= frames; ++frame) {
    tank.run_to(frame);
    result.volume =
        std::max(result.volume, std::abs(tank.progress().metric("volume") / volume - 1));
    const double cosine = std::cos(radians(degrees * static_cast<double>(frame)));
    const double sine = std::sin(radians(degrees * static_cast<double>(frame)));
    result.inside += count_particles(tank, [&](double x, double y, double z) {
      return std::abs((x - 1) * cosine - (z - 1) * sine) < half[0] && std::abs(y - 0.5) < half[1] &&
             std::abs((x - 1) * sine + (z - 1) * cosine) < half[2];
    });
  }
  tank.run_to(frames + 45);
  result.hanging = count_particles(tank, [&](double x, double y, double z) {
    return std::abs(x - 1) < half[0] + cell && std::abs(z - 1) < half[2] + cell && y > 1.1 - cell &&
           y < 1.7;
  });
  return result;
}

double delivery_error(const Runner& runner, const Options& inflow, double rate) {
  Simulation tap(runner,
                 {{"resolution", "20,20,20"},
                  {"cell-size", 0.1},
                  {"inflow", inflow + Options{{"frames", "2,12"}}}},
                 {});
  tap.run_to(14);
  return std::abs(tap.progress().metric("particles") / 8 * 1e-3 / (rate * 10 / 30) - 1);
}

// Boussinesq's series for Poiseuille flow: U = g b^2 / (12 nu) (1 - 192 / pi^5 sum of tanh(n pi /
// 2) / n^5 over odd n). The plug is twelve widths long, and measured in its middle third.
double duct_error(const Runner& runner, Index side, const Options& more) {
  constexpr double width = 0.1;
  constexpr double viscosity = 0.03;
  const double cell = width / static_cast<double>(side);
  Simulation duct(runner, Options{{"resolution", Value::List{side + 2, 14 * side, side + 2}},
                                  {"cell-size", cell},
                                  {"viscosity", viscosity},
                                  {"no-slip", true},
                                  {"liquid", box({0, 1.5 * width, 0}, {1, 13.5 * width, 1})}} +
                              more);
  duct.run_to(6);
  const Array particles = duct.get("particles");
  std::vector<double> speeds;
  for (auto p = particles.values.begin(); p != particles.values.end(); p += 6) {
    if (std::abs(p[1] - 7.5 * width) < 2 * width) speeds.push_back(-p[4]);
  }
  const double speed = mean(speeds);
  double sum = 0;
  for (int n = 1; n < 20; n += 2) sum += std::tanh(n * std::numbers::pi / 2) / std::pow(n, 5);
  return std::abs(speed / (9.81 * width * width / (12 * viscosity) *
                           (1 - 192 / std::pow(std::numbers::pi, 5) * sum)) -
                  1);
}

}  // namespace weft::oracle
