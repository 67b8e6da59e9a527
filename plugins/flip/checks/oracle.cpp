#include "flip/checks/oracle.hpp"

#include <algorithm>
#include <cmath>

namespace weft::oracle {

using namespace test;

Options tank(Index x, Index y, Index z, double cell) {
  return {{"resolution", Value::List{x + 2, y + 2, z + 2}}, {"cell-size", cell}};
}

Index count_particles(const Simulation& run,
                      const std::function<bool(double, double, double)>& counts) {
  const Array particles = run.get("particles");
  Index count = 0;
  for (auto p = particles.values.begin(); p != particles.values.end(); p += 6)
    count += counts(p[0], p[1], p[2]) ? 1 : 0;
  return count;
}

double free_fall_error(const Runner& runner, const Options& more) {
  Simulation drop(
      runner, tank(6, 14, 16, 0.05) + Options{{"liquid", sphere({0.2, 0.5, 0.4}, 0.12)}} + more);
  const double start = mean(column(drop.get("particles"), 1));
  drop.run_to(5);
  const double t = 5.0 / 30;
  const Array particles = drop.get("particles");
  return std::max(std::abs((start - mean(column(particles, 1))) / (earth_gravity * t * t / 2) - 1),
                  std::abs(mean(column(particles, 4)) / (-earth_gravity * t) - 1));
}

StillWaterErrors still_water(const Runner& runner, Index depth, Index frames, const Options& more) {
  const double cell = 0.5 / static_cast<double>(depth);
  Simulation pool(runner,
                  tank(depth, depth + 3, 16, cell) +
                      Options{{"liquid", box({0, 0, 0}, {9, 0.5 + cell, 9})}} + more,
                  {"particles", "pressure"});
  pool.run_to(frames);
  const Array pressure = pool.get("pressure");
  double worst = 0;
  for (Index y = 1; y <= depth; ++y) {
    const double expected = 1000 * earth_gravity * (static_cast<double>(depth - y) + 0.5) * cell;
    for (const double found :
         Array(pressure.tensor().slice(0, 1, 16).slice(1, y, 1).slice(2, 1, depth)).values) {
      worst = std::max(worst, std::abs(found - expected));
    }
  }
  const Array particles = pool.get("particles");
  return {worst / (1000 * earth_gravity * 0.5),
          std::abs(mean(column(particles, 1)) - cell - 0.25) / 0.5,
          Array(particles.tensor().slice(1, 3, 3)).largest() / std::sqrt(earth_gravity * 0.5)};
}

CupErrors thin_cup(const Runner& runner, Index radius, double wall, double speed, Index frames) {
  constexpr double lean = 7;
  const auto r = static_cast<double>(radius);
  const Triple foot{1.7 * r + 2.3, 3.4, 1.2 * r + 2.2};
  std::vector<std::array<double, 2>> profile{{0, 0}, {0.7 * r, 0}, {r, r}, {r, 5 * r}};
  if (wall > 0)
    profile.insert(profile.end(),
                   {{r + wall, 5 * r}, {r + wall, r}, {0.7 * r + wall, -wall}, {0, -wall}});
  const Triple start{foot[0] - 2.5 * r * std::sin(radians(lean)), foot[1] + 2.5 * r, foot[2]};
  Simulation cup(
      runner,
      {{"resolution", Value::List{3 * radius + 5, 4 * radius, 5 * radius / 2 + 5}},
       {"cell-size", 1},
       {"gravity", triple({0, -25 * r, 0})},
       {"liquid", sphere(start, 0.85 * r) + Options{{"velocity", triple({0, -30 * speed, 0})}}},
       {"obstacle", mesh("cup", {{"rotate", triple({0, 0, lean})}, {"translate", triple(foot)}})}},
      {"particles"}, {}, {{"cup", lathe(profile, 48)}});
  const double seeded = cup.progress().metric("particles");
  cup.run_to(frames);
  const Index kept = count_particles(cup, [&](double x, double y, double z) {
    const double across =
        (x - foot[0]) * std::cos(radians(lean)) + (y - foot[1]) * std::sin(radians(lean));
    const double up =
        (y - foot[1]) * std::cos(radians(lean)) - (x - foot[0]) * std::sin(radians(lean));
    return up > 0 && std::hypot(across, z - foot[2]) < std::min(r, 0.7 * r + 0.3 * up);
  });
  return {1 - static_cast<double>(kept) / seeded,
          std::abs(cup.progress().metric("volume") * 8 / seeded - 1)};
}

}  // namespace weft::oracle
