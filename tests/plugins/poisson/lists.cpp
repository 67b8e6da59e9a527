// Thin and scattered masks, and the coarse leaves that stand in for a smooth membrane.
#include <cmath>

#include "poisson/checks/masks.hpp"
#include "poisson/checks/oracle.hpp"
#include "poisson/masks/pixel_set.hpp"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

Blend blend_where(Index width, Index height, const std::function<bool(Index, Index)>& selects) {
  Random random(30);
  Blend blend = random_blend(random, "everything", width, height, 1, 16);
  blend.mask.value().paint([&](Index x, Index y, Index) { return selects(x, y) ? 255 : 0; });
  return blend;
}

/// Without the output.
double bytes_for_each_unknown(const Blend& blend) {
  const Blended result = run(blend);
  CHECK(oracle::find_fault(blend, result) == "");
  const auto output = static_cast<double>(2 * blend.target.samples.size());
  return (result.progress.metric("memory") - output) / result.progress.metric("unknowns");
}

/// Flat inside, and with steps of that height between stretches of the boundary.
Blend blend_with_steps(double height) {
  constexpr Index side = 700;
  Blend blend{Raster(side, side, 3, 8, 128), Raster(side, side), Raster(side, side, 3)};
  blend.mask.value().paint([](Index x, Index y, Index) {
    const bool is_slit = y == 350 && x < 100;
    return std::hypot(x - 350, y - 350) < 340 && !is_slit ? 255 : 0;
  });
  blend.target.paint([&](Index x, Index y, Index c) {
    return (x / (30 + 70 * c) + y / 90) % 2 == 0 ? 0 : height;
  });
  return blend;
}

}  // namespace

TEST_SUITE_BEGIN("poisson");

TEST_CASE("memory follows the selected pixels, and not their box") {
  const auto is_blob = [](Index x, Index y) { return std::hypot(x - 20, y - 20) < 15; };
  for (const Blend& blend : {
           blend_where(3, 3000, [](Index x, Index y) { return x == 1 && y > 0; }),
           blend_where(3000, 3, [](Index x, Index y) { return y == 1 && x > 0; }),
           blend_where(400, 400, [](Index x, Index y) { return std::abs(x - y) < 2; }),
           blend_where(
               400, 400,
               [](Index x, Index y) { return std::abs(std::hypot(x - 200, y - 200) - 190) < 4; }),
           blend_where(400, 400, [](Index x, Index y) { return x % 13 == 1 && y % 11 == 1; }),
           blend_where(
               400, 400,
               [&](Index x, Index y) { return is_blob(x, y) || is_blob(399 - x, 399 - y); }),
       }) {
    CHECK(bytes_for_each_unknown(blend) < 800);
  }
}

TEST_CASE("coarse leaves keep to one level, and lie further in where the membrane bends more") {
  std::vector<double> nodes;
  for (const double height : {40, 255}) {
    const Blend blend = blend_with_steps(height);
    const Blended result = run(blend);
    Blend deep = blend;  // At 16 bits every pixel is solved for.
    deep.target.bits = 16;
    for (double& sample : deep.target.samples) sample *= 257;
    Blended exact = run(deep);
    CHECK(exact.progress.metric("nodes") == exact.progress.metric("unknowns"));
    for (double& sample : exact.picture.samples) sample /= 257;
    CHECK(max_difference(result.picture, exact.picture) < 1.1);
    nodes.push_back(result.progress.metric("nodes") / result.progress.metric("unknowns"));
  }
  CHECK(nodes[0] < 0.2);
  CHECK(nodes[1] > 1.5 * nodes[0]);
}

TEST_CASE("a frame starts from the one before, and any other run does not") {
  Random random(31);
  for (const Blend& blend : {blend_with_steps(40), random_blend(random, "blob", 60, 50, 3, 16),
                             random_blend(random, "ring", 200, 120, 3, 16)}) {
    const auto solver = registry().create<Solver>("poisson");
    const BoundBlend bound(blend, *solver);
    const auto iterations_of = [&](Index frame) {
      solver->data("target").attributes = {{"frame", frame}};
      return solver->run().metric("iterations");
    };
    const double cold = iterations_of(0);
    const Raster first(solver->port("output"));
    CHECK(cold > 2);
    CHECK(iterations_of(1) == 1);
    for (Index frame = 2; frame < 12; ++frame) iterations_of(frame);
    CHECK(max_difference(Raster(solver->port("output")), first) <= 1);
    CHECK(iterations_of(20) == cold);
    CHECK(Raster(solver->port("output")) == first);
  }
}

TEST_CASE("the operations on sets of pixels agree with their definitions") {
  using poisson::PixelSet;
  Random random(32);
  const auto random_set = [&](double density) {
    PixelSet set;
    for (Index i = 0; i < 400; ++i) {
      if (random.real() < density) set.add(i / 20 - 7, Interval{0, 1}.shifted(i % 20 - 9));
    }
    return set;
  };
  const auto check_set = [](const PixelSet& set, const std::function<bool(Index, Index)>& holds) {
    PixelSet expected;
    for (Index y = -16; y < 28; ++y) {
      for (Index x = -20; x < 24; ++x) {
        if (holds(x, y)) expected.add(y, {x, x + 1});
      }
    }
    CHECK((set == expected));
  };
  for (const double density : {0.1, 0.6, 0.97}) {
    const PixelSet a = random_set(density);
    const PixelSet b = random_set(0.7);
    const auto count = [&](Interval xs, Interval ys) { return a.clipped({xs, ys}).size(); };
    check_set(a | b, [&](Index x, Index y) { return a.contains(x, y) || b.contains(x, y); });
    check_set(a - b, [&](Index x, Index y) { return a.contains(x, y) && !b.contains(x, y); });
    check_set(a.with_neighbours(), [&](Index x, Index y) {
      return count({x - 1, x + 2}, {y, y + 1}) + count({x, x + 1}, {y - 1, y + 2}) > 0;
    });
    check_set(a.eroded(1),
              [&](Index x, Index y) { return count({x - 1, x + 2}, {y - 1, y + 2}) == 9; });
    check_set(a.parents(), [&](Index x, Index y) {
      return count({2 * x - 1, 2 * x + 2}, {2 * y - 1, 2 * y + 2}) > 0;
    });
    check_set(a.filled_cells(),
              [&](Index x, Index y) { return count({2 * x, 2 * x + 2}, {2 * y, 2 * y + 2}) == 4; });
    check_set(a.subdivided(), [&](Index x, Index y) { return a.contains(x >> 1, y >> 1); });
    check_set(a.corners(),
              [&](Index x, Index y) { return count({x - 1, x + 1}, {y - 1, y + 1}) > 0; });
    check_set(a.inner_corners(),
              [&](Index x, Index y) { return count({x - 1, x + 1}, {y - 1, y + 1}) == 4; });
  }
}
