// Transparent pixels of the source and of the target.
#include <cmath>

#include "poisson/checks/masks.hpp"
#include "poisson/checks/oracle.hpp"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("poisson");

TEST_CASE("exact where the target or the source is cut out in any shape") {
  Random random(40);
  for (int turn = 0; const std::string_view visible : mask_shapes) {
    for (const std::string_view shape : {"blob", "everything"}) {
      INFO(visible, " under ", shape);
      Blend blend = random_blend(random, shape, 47, 38, turn % 2 == 0 ? 4 : 2, 16);
      blend.gradient = std::array{"src", "avg", "max"}.at(turn++ % 3);
      erase(blend.target, random_mask(random, visible, 47, 38));
      if (turn % 4 < 2) erase(blend.source, random_mask(random, "noise", 47, 38));
      CHECK(max_difference(run(blend).picture, oracle::solve_directly(blend)) <= 1);
    }
  }
}

TEST_CASE("the colours under transparent pixels are ignored, and stay as they are") {
  Random random(41);
  Blend blend = random_blend(random, "blob", 40, 30, 4, 32);
  erase(blend.target, random_mask(random, "islands", 40, 30));
  erase(blend.source, random_mask(random, "slits", 40, 30));
  Raster expected = run(blend).picture;
  CHECK(expected != blend.target);
  for (Raster* picture : {&blend.source, &blend.target, &expected}) {
    picture->paint([&](Index x, Index y, Index c) {
      return c < 3 && (*picture)(x, y, 3) == 0 ? HUGE_VAL : (*picture)(x, y, c);
    });
  }
  CHECK(run(blend).picture == expected);
}

TEST_CASE("a flat patch across a flat cut-out's edge changes nothing, by any method") {
  Blend blend{Raster(14, 10, 3, 8, 90), {}, Raster(32, 24, 4), {}, {8, 7}};
  blend.target.paint([](Index x, Index, Index c) { return x < 17 ? 255 - 30 * (3 - c) : 0; });
  for (const char* method : {"multigrid", "equ", "grid"}) {
    CHECK(run(blend, {{"method", method}}).picture == blend.target);
  }
}

TEST_CASE("sweeps reach the solution on a cut-out target") {
  Random random(42);
  Blend blend = random_blend(random, "blob", 40, 30, 4, 16);
  erase(blend.target, random_mask(random, "islands", 40, 30));
  for (const char* method : {"equ", "grid"}) {
    CHECK(max_difference(run(blend, {{"method", method}}).picture, oracle::solve_directly(blend)) <=
          1);
  }
}

TEST_CASE("a patch that is wholly on transparent pixels") {
  Random random(43);
  Blend blend = random_blend(random, "blob", 20, 20, 4);
  SUBCASE("of the target leaves the target as it is") {
    erase(blend.target, Raster(20, 20));
    for (const char* method : {"multigrid", "equ", "grid"}) {
      CHECK(run(blend, {{"method", method}}).picture == blend.target);
    }
  }
  SUBCASE("of the source is refused") {
    erase(blend.source, Raster(20, 20));
    CHECK(message_of<InputError>([&] { run(blend); }) == Containing{"transparent in the source"});
  }
}
