// Masks as people make them, and the inputs that are refused.
#include <cmath>

#include "support/checks.hpp"
#include "support/masks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct Fixture {
  Random random{10};
  Blend blend = random_blend(random, "islands", 48, 36);
  Raster shape = blend.mask.value();
  Raster expected = run(blend).picture;

  /// A mask of the same shape, with these samples inside and outside.
  [[nodiscard]] Raster drawn(const std::vector<double>& inside, const std::vector<double>& outside,
                             int bits = 8) const {
    return Raster(shape.width, shape.height, std::ssize(inside), bits)
        .paint([&](Index x, Index y, Index c) { return (shape(x, y) != 0 ? inside : outside)[c]; });
  }

  bool selects_the_shape(const Raster& mask) {
    blend.mask = mask;
    const Blended result = run(blend);
    return result.picture == expected && result.warnings.empty();
  }

  [[nodiscard]] std::string refusal() const {
    return message_of<InputError>([&] { run(blend); });
  }
};

}  // namespace

TEST_SUITE_BEGIN("poisson");

TEST_CASE_FIXTURE(Fixture, "every kind of mask selects the same pixels") {
  CHECK(expected != blend.target);
  CHECK(selects_the_shape(drawn({1}, {0})));
  CHECK(selects_the_shape(drawn({255}, {0}, 16)));
  CHECK(selects_the_shape(drawn({1}, {0}, 32)));
  CHECK(selects_the_shape(drawn({0, 0, 128}, {0, 0, 0})));
  CHECK(selects_the_shape(drawn({255, 255, 255, 255}, {0, 0, 0, 255})));
  CHECK(selects_the_shape(drawn({0, 0, 0, 255}, {0, 0, 0, 0})));
  CHECK(selects_the_shape(drawn({0, 0, 0, 90}, {255, 255, 255, 0})));
  CHECK(selects_the_shape(drawn({255, 255}, {255, 0})));

  CHECK(selects_the_shape(drawn({220, 0, 0}, {255, 255, 255})));

  Raster with_a_gap = drawn({255, 255}, {0, 255});
  REQUIRE(shape(0, 0) == 0);
  with_a_gap(0, 0, 1) = 0;
  CHECK(selects_the_shape(with_a_gap));

  const Raster photo = random_picture(random, 48, 36, 4);
  CHECK(selects_the_shape(Raster(photo).paint(
      [&](Index x, Index y, Index c) { return c < 3 ? photo(x, y, c) : shape(x, y); })));

  Raster soft = shape;
  for (double& sample : soft.samples) {
    sample = static_cast<double>(sample != 0 ? random.between(128, 255) : random.between(0, 127));
  }
  CHECK(selects_the_shape(soft));
}

TEST_CASE_FIXTURE(Fixture, "a mask with nothing dark or strong selects everything, and says so") {
  blend.mask = drawn({255, 200, 200}, {255, 255, 255});
  const Blended result = run(blend);
  CHECK(result.progress.metric("unknowns") == 48 * 36);
  CHECK(result.warnings.at(0) == Containing{"all of it is selected"});
}

TEST_CASE_FIXTURE(Fixture, "with no mask, the source's alpha selects, and stays on the source") {
  const Raster colours = blend.source;
  blend.source = Raster(48, 36, 4).paint(
      [&](Index x, Index y, Index c) { return c < 3 ? colours(x, y, c) : shape(x, y); });
  blend.mask.reset();
  CHECK(run(blend).picture == expected);

  blend.from = {7, 4};
  const Raster implied = run(blend).picture;
  blend.mask = Raster(41, 32).paint([&](Index x, Index y, Index) { return shape(x + 7, y + 4); });
  CHECK(run(blend).picture == implied);
}

TEST_CASE_FIXTURE(Fixture,
                  "a cut-out whose hidden colours are erased has no gradient at its outline") {
  const Raster patch = random_picture(random, 20, 10);
  const Raster cropped = run({patch, {}, blend.target, {}, {9, 8}}).picture;
  for (const double erased : {0, 255}) {
    blend.source = Raster(48, 36, 4).paint([&](Index x, Index y, Index c) {
      if (!patch.contains(x - 9, y - 8)) return c < 3 ? erased : 0;
      return c < 3 ? patch(x - 9, y - 8, c) : 255;
    });
    blend.mask.reset();
    CHECK(run(blend).picture == cropped);
  }
}

TEST_CASE_FIXTURE(Fixture, "with no mask and no alpha, all of the source is taken") {
  blend.source = random_picture(random, 20, 10);
  blend.at = {5, 6};
  blend.mask = Raster(20, 10, 1, 8, 255);
  const Raster whole = run(blend).picture;
  blend.mask.reset();
  CHECK(run(blend).picture == whole);
}

TEST_CASE_FIXTURE(Fixture, "nothing to blend is refused with the cause") {
  SUBCASE("black") {
    blend.mask = drawn({0, 0, 0, 255}, {0, 0, 0, 255});
    CHECK(refusal() == Containing{"the mask is empty: it is all black"});
  }
  SUBCASE("transparent") {
    blend.mask = drawn({255, 0}, {0, 0});
    CHECK(refusal() == Containing{"the mask is empty: it is all transparent"});
  }
  SUBCASE("NaN") {
    blend.mask = drawn({1}, {std::nan("")}, 32);
    CHECK(refusal() == Containing{"the mask holds a NaN"});
  }
  SUBCASE("beside the target") {
    blend.at = {48, 0};
    CHECK(refusal() == Containing{"--at 48,0 puts the patch wholly outside the 48x36 target"});
  }
  SUBCASE("beside the source") {
    blend.from = {0, -36};
    CHECK(refusal() == Containing{"wholly outside the 48x36 source"});
  }
  SUBCASE("only the mask's black part on the target") {
    blend.mask = Raster(48, 36).paint([](Index x, Index, Index) { return x > 20 ? 255 : 0; });
    blend.at = {40, 0};
    CHECK(refusal() == Containing{"every pixel that the mask selects lies outside"});
  }
}
