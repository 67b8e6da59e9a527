// The default method against a direct solve.
#include <cmath>
#include <limits>

#include "poisson/checks/masks.hpp"
#include "poisson/checks/oracle.hpp"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

constexpr std::array gradients{"src", "avg", "max"};

Blended check_exact(const Blend& blend) {
  Blended result = run(blend, {{"luma", true}, {"fill-overhang", true}});
  CHECK(oracle::find_fault(blend, result) == "");
  return result;
}

}  // namespace

TEST_SUITE_BEGIN("poisson");

TEST_CASE("a worked example") {
  // 4 x = (4 * 50 - 10 - 20 - 30 - 40) + (100 + 110 + 120 + 134), so x = 141.
  Blend blend{Raster(3, 3), Raster(3, 3), Raster(3, 3)};
  blend.source.samples = {0, 10, 0, 20, 50, 30, 0, 40, 0};
  blend.mask.value()(1, 1) = 255;
  blend.target.samples = {0, 100, 0, 110, 80, 120, 0, 134, 0};
  CHECK(run(blend).picture(1, 1) == 141);
  CHECK(oracle::solve_directly(blend)(1, 1) == 141);

  // The source's gradients are 40, 30, 20, 10 and the target's -20, -30, -40, -54. The tie at 30
  // goes to the source: 4 x = (40 + 30 - 40 - 54) + 464.
  blend.gradient = "max";
  CHECK(run(blend).picture(1, 1) == 110);
  CHECK(oracle::solve_directly(blend)(1, 1) == 110);
}

TEST_CASE("exact on every shape of mask, at 8 and 16 bits") {
  Random random(2);
  for (const std::string_view shape : mask_shapes) {
    for (const int bits : {8, 16}) {
      for (const std::string gradient : gradients) {
        Blend blend =
            random_blend(random, shape, random.between(20, 130), random.between(20, 130), 3, bits);
        blend.gradient = gradient;
        INFO(shape, ", ", bits, " bits, ", gradient);
        check_exact(blend);
      }
    }
  }
}

TEST_CASE("exact on the smallest and thinnest pictures") {
  Random random(3);
  for (const Index width : {1, 2, 3, 4, 15, 16, 17, 1025}) {
    for (const Index height : {1, 2, 3, 5}) {
      for (const std::string_view shape : {"noise", "all but one pixel", "everything"}) {
        INFO(shape, ", ", width, " by ", height);
        check_exact(random_blend(random, shape, width, height, 1, 16));
        check_exact(random_blend(random, shape, height, width, 3, 16));
      }
    }
  }
}

TEST_CASE("exact for every pair of depths and layouts") {
  Random random(4);
  for (int pair = 0; pair < 256; ++pair) {
    const auto picture = [&](int choice) {
      return random_picture(random, 23, 19, 1 + choice % 4, 8 << (choice / 4));
    };
    Blend blend{picture(pair % 16), random_mask(random, "holes", 23, 19), picture(pair / 16)};
    blend.gradient = gradients.at(pair % 3);
    CAPTURE(pair);
    check_exact(blend);
  }
}

TEST_CASE("a grey target takes a grey patch, and refuses to lose a patch's colour") {
  Random random(7);
  Blend blend = random_blend(random, "blob", 20, 20, 1);
  const Raster expected = run(blend).picture;
  blend.source =
      Raster(20, 20, 3).paint([&](Index x, Index y, Index) { return blend.source(x, y); });
  blend.source(0, 0, 1) += 9;
  CHECK(run(blend).picture == expected);
  blend.source(10, 10, 1) += 9;
  CHECK(message_of<InputError>([&] { run(blend); }) == Containing{"--luma"});
}

TEST_CASE("exact wherever the patch is placed, over the edges of both pictures") {
  Random random(5);
  for (int trial = 0; trial < 60; ++trial) {
    const Blend blend{random_picture(random, 37, 41),
                      random_mask(random, "slits", 45, 30),
                      random_picture(random, 50, 33),
                      {random.between(-12, 12), random.between(-12, 20)},
                      {random.between(-20, 20), random.between(-12, 18)},
                      gradients.at(trial % 3)};
    CAPTURE(trial);
    check_exact(blend);
  }
}

TEST_CASE("exact at 16 bits where a large picture has one known pixel") {
  // The source is the target less a constant, except at that pixel: the answer is known in closed
  // form, and the first guess is off by the very error that the cycle sees worst.
  for (const auto& [x, y] : {std::pair{0, 0}, {411, 333}, {699, 1}}) {
    for (const double shift : {2, 3, 20000}) {
      if (is_sanitized && (x != 699 || shift != 3)) continue;  // All run the same code.
      Random random(6);
      Blend blend = random_blend(random, "everything", 700, 600, 1, 16);
      blend.target.paint([&](Index, Index, Index) { return random.between(0, 40000); });
      blend.source = blend.target;
      blend.mask.value()(x, y) = 0;
      blend.target(x, y) += shift;
      Raster expected = blend.source;
      for (double& sample : expected.samples) sample += shift;
      CHECK(max_difference(run(blend).picture, expected) == 0);
    }
  }
}

TEST_CASE("floats are neither clamped nor held to a scale") {
  Random random(8);
  const Blend unit = random_blend(random, "blob", 60, 50, 3, 32);
  const Raster expected = run(unit).picture;
  for (const double scale : {0x1p-60, -0x1p40}) {
    Blend blend = unit;
    for (double& sample : blend.source.samples) sample *= scale;
    for (double& sample : blend.target.samples) sample *= scale;
    Raster result = run(blend).picture;
    for (double& sample : result.samples) sample /= scale;
    CHECK(result == expected);
  }
}

TEST_CASE("a NaN is refused where the equation reads it, and kept elsewhere") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  Random random(9);
  Blend blend = random_blend(random, "blob", 40, 40, 3, 32);
  Raster& mask = blend.mask.value();
  mask.paint([](Index x, Index y, Index) { return x >= 10 && y >= 10 && x + y < 50 ? 255 : 0; });
  const Raster clean = run(blend).picture;

  blend.source(30, 30, 0) = blend.target(9, 9, 1) = nan;
  Raster result = run(blend).picture;
  CHECK(std::isnan(std::exchange(result(9, 9, 1), clean(9, 9, 1))));
  CHECK(result == clean);

  blend.target(9, 12, 2) = nan;
  CHECK(message_of<InputError>([&] { run(blend); }) == Containing{"the target has a NaN"});
  blend.source(20, 15, 0) = std::numeric_limits<double>::infinity();
  CHECK(message_of<InputError>([&] { run(blend); }) == Containing{"at 20,15"});
}
