// What the edits refuse, and their corner cases. `weft check` holds their results to oracles.
#include <cmath>
#include <list>
#include <map>

#include "poisson/checks/masks.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

Raster integrated(const std::map<std::string, Raster>& inputs, const Options& options = {}) {
  const auto solver = registry().create<Solver>("integrate", options);
  std::list<Packed> packed;
  for (const auto& [port, array] : inputs) solver->port(port) = packed.emplace_back(array).tensor();
  solver->run();
  return Raster(solver->port("output"));
}

}  // namespace

TEST_SUITE_BEGIN("poisson");

TEST_CASE("a quarter turn or a mirror moves pixels onto pixels, whatever the patch's size") {
  Random random(33);
  Blend blend{random_picture(random, 9, 6), {}, random_picture(random, 20, 20), {}, {5, 6}};
  const Raster turned = run(blend, {{"rotate", 90}, {"keep-colours", 1}}).picture;
  // The centre is at 9, 8.5, so the turned patch would start at 6.5, 4.5.
  blend.source =
      Raster(6, 9, 3).paint([&](Index x, Index y, Index c) { return blend.source(8 - y, x, c); });
  blend.at = {6, 4};
  CHECK(turned == run(blend, {{"keep-colours", 1}}).picture);
}

TEST_CASE("a shrunken patch averages fine detail") {
  Blend blend{Raster(90, 90), {}, Raster(90, 90, 1, 8, 100)};
  blend.source.paint([](Index x, Index, Index) { return x % 2 == 0 ? 0 : 255; });
  blend.mask =
      Raster(90, 90).paint([](Index x, Index y, Index) { return std::hypot(x - 45, y - 45) < 30; });
  CHECK(max_difference(run(blend, {{"scale", 0.3}}).picture, blend.target) <= 2);
}

TEST_CASE("the colour under a cut-out's transparent pixels has no effect on a turned matte") {
  Random random(34);
  Blend blend{random_picture(random, 30, 30, 4), {}, random_picture(random, 40, 40), {}, {5, 5}};
  erase(blend.source, random_mask(random, "blob", 30, 30));
  const Options options{{"matte", true}, {"rotate", 20}, {"scale", 1.2}};
  const Raster expected = run(blend, options).picture;
  blend.source.paint([&](Index x, Index y, Index c) {
    return c < 3 && blend.source(x, y, 3) == 0 ? 255 : blend.source(x, y, c);
  });
  CHECK(run(blend, options).picture == expected);
  CHECK(expected != blend.target);
}

TEST_CASE("slopes at the pixels' centres give a quadratic back, whatever lies outside the mask") {
  const Raster mask =
      Raster(31, 31).paint([](Index x, Index y, Index) { return std::hypot(x - 15, y - 15) < 12; });
  const auto inside = [&](const std::function<double(double, double)>& value, double outside) {
    return Raster(31, 31, 1, 64).paint([&](Index x, Index y, Index) {
      return mask(x, y) != 0 ? value(static_cast<double>(x - 15), static_cast<double>(y - 15))
                             : outside;
    });
  };
  Raster dx = inside([](double x, double y) { return 2 * x + y; }, NAN);
  const Raster dy = inside([](double x, double y) { return x - 2 * y; }, NAN);
  const Raster saddle = inside([](double x, double y) { return x * x + x * y - y * y; }, 0);
  const Options centred{{"centred", true}};
  CHECK(max_difference(integrated({{"dx", dx}, {"dy", dy}, {"mask", mask}}, centred), saddle) <
        1e-6);

  dx(14, 9) = NAN;
  CHECK(message_of<InputError>([&] { integrated({{"dx", dx}, {"dy", dy}, {"mask", mask}}); }) ==
        Containing{"dx has a NaN, an infinity or a value beyond 1e20 at 14,9"});
}

TEST_CASE("a Laplacian that no array has gets its least-squares solution") {
  Raster laplacian(4, 1, 1, 64);
  laplacian.samples = {2, 1, 1, 0};  // Less its mean, it is that of a slope of 1.
  Raster slope(4, 1, 1, 64);
  slope.samples = {-1.5, -0.5, 0.5, 1.5};
  CHECK(max_difference(integrated({{"laplacian", laplacian}}), slope) < 1e-6);
}

TEST_CASE_FIXTURE(CommandFixture, "the edits' refusals name the remedy") {
  save(random_picture(random, 20, 20, 1), folder / "grey.png");
  save(random_mask(random, "blob", 9, 9), folder / "small.png");
  for (const auto& [line, words] : std::map<std::string, std::string>{
           {"fill -i grey.png -m small.png", "place it with --at"},
           {"fill -i grey.png -m small.png --at 30,0", "outside the 20x20 image"},
           {"recolour -i grey.png", "three equal --gains"},
           {"relight -i grey.png --feather 3", "are for a mask"},
           {"poisson -s small.png -m small.png -t grey.png --matte --select nonzero",
            "a hard mask"},
           {"integrate --dx grey.png", "--dx and --dy, or as --laplacian"},
           {"integrate --laplacian grey.png", "is unsigned"},
           {"integrate --laplacian small.png -t grey.png", "has the shape 9x9"}}) {
    CHECK(refusal(line + " -o out.npy") == Containing{words});
  }
}

TEST_CASE_FIXTURE(CommandFixture, "integrate, and a blend with many options, keep the laws") {
  write_text(folder / "integrate.toml", R"(operation = "integrate"
dx = "noise:37x29:float64"
dy = "noise:37x29:float64"
mask = "disc:37x29:uint8")");
  write_text(folder / "blend.toml", R"(operation = "poisson"
source = "noise:37x29:float64"
target = "noise:37x29:float64"
mask = "disc:37x29:uint8"
keep-colours = 0.3
rotate = 10
feather = 2
linear = true)");
  const Outcome outcome =
      call("check poisson -b omp --config integrate.toml --config blend.toml --only",
           {"integrate: same", "--only", "poisson: same"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == Containing{"passed       integrate: same result on any number of ranks"});
}
