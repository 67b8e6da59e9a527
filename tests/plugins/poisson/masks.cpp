// Masks as people make them, and the inputs that are refused.
#include <cmath>

#include "support/command_fixture.hpp"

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

  bool selects_the_shape(const Raster& mask, const char* select = "auto") {
    blend.mask = mask;
    const Blended result = run(blend, {{"select", select}});
    return result.picture == expected && result.warnings.empty();
  }

  [[nodiscard]] std::string refusal() const {
    return message_of<InputError>([&] { run(blend); });
  }

  /// Whether the mask is refused with a line that names this choice, which then selects the shape.
  bool needs(const char* select, const Raster& mask) {
    blend.mask = mask;
    return refusal().find(concat("--select ", select)) != std::string::npos &&
           selects_the_shape(mask, select);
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

  CHECK(selects_the_shape(drawn({255}, {30})));
  CHECK(selects_the_shape(drawn({220, 0, 0}, {255, 255, 255})));
  CHECK(selects_the_shape(drawn({0, 0, 100}, {255, 255, 255})));

  const Raster photo = random_picture(random, 48, 36, 4);
  CHECK(selects_the_shape(Raster(photo).paint(
      [&](Index x, Index y, Index c) { return c < 3 ? photo(x, y, c) : shape(x, y); })));

  CHECK(selects_the_shape(Raster(shape).paint([&](Index x, Index y, Index) {
    return shape(x, y) != 0 ? 128 + 2 * x + y / 2 : 2 * x + y / 2;
  })));
}

TEST_CASE_FIXTURE(Fixture, "black on white selects the white, on any scale") {
  for (const auto& [white, bits] : {std::pair{255.0, 8}, {1.0, 8}, {65535.0, 16}, {1.0, 32}}) {
    blend.mask = drawn({0}, {white}, bits);
    CHECK(run(blend).picture == run(blend, {{"select", "light"}}).picture);
  }
}

TEST_CASE_FIXTURE(Fixture, "a photo is not taken for a mask") {
  const auto texture = [](Index x, Index y) { return x % 2 == 0 && y % 2 == 0 ? 70 + x : 160 + y; };
  CHECK(needs("nonzero", Raster(48, 36).paint([&](Index x, Index y, Index) {
    return shape(x, y) != 0 ? texture(x, y) : 0;
  })));
  blend.mask = Raster(48, 36, 3).paint([&](Index x, Index y, Index c) {
    return shape(x, y) == 0 ? texture(x, y) : c == 0 ? 255 : 0;
  });
  CHECK(refusal() == Containing{"paint the patch white"});
}

TEST_CASE_FIXTURE(Fixture, "an ambiguous mask is refused until --select gives it") {
  CHECK(needs("light", drawn({255}, {140})));
  CHECK(needs("light", drawn({2}, {1})));
  CHECK(needs("light", drawn({255, 255, 255}, {255, 0, 0})));
  CHECK(needs("light", drawn({255, 0, 0}, {0, 0, 255})));
  CHECK(needs("dark", drawn({100}, {255})));
  CHECK(needs("dark", drawn({60}, {255})));
  CHECK(needs("dark", drawn({60, 30, 10}, {255, 255, 255})));
  CHECK(needs("dark", drawn({0}, {128})));
  CHECK(needs("dark", drawn({0, 0, 0}, {0, 255, 0})));
  CHECK(needs("dark", drawn({255, 200, 200}, {255, 255, 255})));
  CHECK(needs("alpha", drawn({255, 255}, {255, 160})));
  CHECK(selects_the_shape(drawn({0}, {255}), "dark"));

  Raster with_a_gap = drawn({255, 255}, {0, 255});
  REQUIRE(shape(0, 0) == 0);
  with_a_gap(0, 0, 1) = 0;
  CHECK(needs("light", with_a_gap));

  blend.mask.reset();
  CHECK(message_of<InputError>([&] { run(blend, {{"select", "dark"}}); }) ==
        Containing{"there is none"});
}

TEST_CASE_FIXTURE(Fixture, "labels select together, unless they may be shades") {
  shape = random_mask(random, "blob", 48, 36);
  blend.mask = shape;
  expected = run(blend).picture;
  const auto labelled = [&](std::array<double, 3> labels, Index channels = 1, int bits = 8) {
    return Raster(48, 36, channels, bits).paint([&](Index x, Index y, Index c) {
      return shape(x, y) != 0 && c == channels - 1 ? labels.at(x / 16) : 0;
    });
  };
  CHECK(selects_the_shape(labelled({1, 2, 3})));
  CHECK(selects_the_shape(labelled({1, 57, 150})));
  CHECK(selects_the_shape(labelled({3, 1000, 26001}, 1, 16)));
  CHECK(selects_the_shape(labelled({64, 128, 255}, 3)));
  CHECK(needs("nonzero", labelled({64, 128, 255})));
  CHECK(needs("nonzero", labelled({255, 1, 255})));
  CHECK(needs("nonzero", labelled({0.2, 0.4, 1}, 1, 32)));
  CHECK(needs("nonzero", labelled({1, 2, 3}, 2)));
  blend.mask = labelled({-1, 1, 2}, 1, 32);
  CHECK(refusal() == Containing{"--label"});
  blend.mask = Raster(48, 36, 3).paint([&](Index x, Index y, Index c) {
    return shape(x, y) == 0 || c == 0 ? 255 : x < 24 ? 0 : 170;
  });
  CHECK(refusal() == Containing{"several shades on a light ground"});
}

TEST_CASE_FIXTURE(Fixture, "objects too small to be flat are labels too") {
  const Raster specks = Raster(48, 36).paint(
      [](Index x, Index y, Index) { return x % 4 < 2 && y % 4 < 2 ? 1 + x / 4 + y / 4 * 12 : 0; });
  blend.mask = specks;
  expected = run(blend, {{"select", "nonzero"}}).picture;
  CHECK(selects_the_shape(specks));
}

TEST_CASE_FIXTURE(Fixture, "small cells that touch are labels too") {
  const Raster cells =
      Raster(48, 36).paint([](Index x, Index y, Index) { return x < 4 ? 0 : x / 4 + y / 4 * 12; });
  blend.mask = cells;
  expected = run(blend, {{"select", "nonzero"}}).picture;
  CHECK(selects_the_shape(cells));
}

TEST_CASE_FIXTURE(Fixture, "a lossy file's noise on a black ground is no label") {
  shape = Raster(48, 36).paint(
      [](Index x, Index y, Index) { return x >= 16 && x < 32 && y >= 12 && y < 24 ? 255 : 0; });
  blend.mask = shape;
  expected = run(blend).picture;
  const auto on_ground = [&](double patch, const auto& ground) {
    return Raster(shape).paint(
        [&](Index x, Index y, Index) { return shape(x, y) != 0 ? patch : ground(x, y); });
  };
  const auto lifted = [](Index x, Index y) { return x == 15 && y == 12 ? 0.0 : 2.0; };
  const auto blocks_and_ripples = [](Index x, Index y) {
    if (x < 8 || x >= 40 || y < 8 || y >= 28) return 0.0;
    return x < 32 ? 1.0 : static_cast<double>((x + 2 * y) % 5);
  };
  for (const double patch : {255.0, 200.0, 100.0}) {
    CAPTURE(patch);
    CHECK(selects_the_shape(on_ground(patch, lifted)));
    CHECK(selects_the_shape(on_ground(patch, blocks_and_ripples)));
  }
  CHECK(needs("light", on_ground(30, lifted)));
}

TEST_CASE_FIXTURE(Fixture, "a thin outline among small labels is a label too") {
  const Raster outlined = Raster(48, 36).paint([](Index x, Index y, Index) {
    const Index distance = std::max(std::abs(x - 24), std::abs(y - 18));
    return distance > 10 ? 0 : distance == 10 ? 1 : 3;
  });
  blend.mask = outlined;
  expected = run(blend, {{"select", "nonzero"}}).picture;
  CHECK(selects_the_shape(outlined));
}

TEST_CASE_FIXTURE(Fixture, "a cut-out drawing that is its own mask selects by its alpha") {
  blend.source = Raster(48, 36, 2).paint(
      [&](Index x, Index y, Index c) { return c == 1 ? shape(x, y) : x % 2 * 255.0; });
  blend.mask.reset();
  expected = run(blend).picture;
  CHECK(selects_the_shape(blend.source));
}

TEST_CASE_FIXTURE(CommandFixture,
                  "a mask of another size needs --from, and must not overhang the source") {
  save(random_mask(random, "blob", 20, 15), folder / "m.png");
  CHECK(refusal(usual + "-o o.png") == Containing{"the mask is 20x15 and the source 40x30"});
  succeed(usual + "-o o.png --from 0,0");
  CHECK(refusal(usual + "-o o.png --from 30,0") == Containing{"--fill-overhang"});
  succeed(usual + "-o o.png --from 30,0 --fill-overhang");
}

TEST_CASE_FIXTURE(CommandFixture, "an array of wide integers is a mask, and no image") {
  const Raster& mask = blend.mask.value();
  std::string npy = "{'descr': '<i8', 'fortran_order': False, 'shape': (30, 40)}";
  npy.resize(118, ' ');
  npy.insert(0, "\x93NUMPY\1\0v\0", 10);
  for (const double sample : mask.samples) npy += (sample != 0 ? '\1' : '\0') + std::string(7, 0);
  write_text(folder / "wide.npy", npy);
  succeed(usual + "-o expected.png");
  succeed("poisson -s s.png -m wide.npy -t t.png -o o.png");
  CHECK(load(folder / "o.png") == load(folder / "expected.png"));
  CHECK(refusal("poisson -s wide.npy -t t.png -o o.png") ==
        Containing{"'wide.npy': its elements are int64"});
}

TEST_CASE_FIXTURE(Fixture, "with no mask, the source's alpha selects, and stays on the source") {
  const Raster colours = blend.source;
  blend.source = Raster(48, 36, 4).paint(
      [&](Index x, Index y, Index c) { return c < 3 ? colours(x, y, c) : shape(x, y); });
  expected = run(blend).picture;
  blend.mask.reset();
  CHECK(run(blend).picture == expected);

  blend.from = {7, 4};
  const Raster implied = run(blend).picture;
  blend.mask = Raster(41, 32).paint([&](Index x, Index y, Index) { return shape(x + 7, y + 4); });
  CHECK(run(blend).picture == implied);
}

TEST_CASE_FIXTURE(Fixture, "a cut-out has no gradient at its outline") {
  const Raster patch = random_picture(random, 20, 10);
  const Raster cropped = run({patch, {}, blend.target, {}, {9, 8}}).picture;
  for (const double hidden : {0, 255}) {
    blend.source = Raster(48, 36, 4).paint([&](Index x, Index y, Index c) {
      if (!patch.contains(x - 9, y - 8)) return c < 3 ? hidden : 0;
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
