// `equ` and `grid` against plain sweeps in float64.
#include <cmath>

#include "poisson/checks/masks.hpp"
#include "poisson/checks/oracle.hpp"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

Blended sweep(const Blend& blend, const char* method, const char* order, Index sweeps,
              Options options = {}) {
  options.insert(options.end(), {{"method", method}, {"sweep", order}, {"iterations", sweeps}});
  return run(blend, options);
}

}  // namespace

TEST_SUITE_BEGIN("poisson");

TEST_CASE("both methods do exactly the sweeps asked for, in either order") {
  Random random(11);
  for (const std::string_view shape : mask_shapes) {
    for (const Index sweeps : {0, 1, 2, 7, 70}) {
      const Blend blend = random_blend(random, shape, random.between(5, 90), random.between(5, 60),
                                       sweeps % 2 == 0 ? 3 : 1, 32);
      for (const bool red_black : {false, true}) {
        if (!red_black && shape == "everything") continue;
        INFO(shape, ", ", sweeps, " sweeps, red-black ", red_black);
        const char* order = red_black ? "red-black" : "jacobi";
        const Raster grid = sweep(blend, "grid", order, sweeps).picture;
        const Raster plain = oracle::sweep(blend, sweeps, red_black);
        CHECK(max_difference(grid, plain) < 3e-6);
        CHECK(sweep(blend, "equ", order, sweeps).picture == grid);
      }
    }
  }
}

TEST_CASE("equ is red-black and grid is Jacobi, unless told otherwise") {
  Random random(12);
  const Blend blend = random_blend(random, "blob", 30, 30);
  CHECK(max_difference(run(blend, {{"method", "equ"}, {"iterations", 9}}).picture,
                       oracle::sweep(blend, 9, true)) <= 1);
  CHECK(max_difference(run(blend, {{"method", "grid"}, {"iterations", 9}}).picture,
                       oracle::sweep(blend, 9, false)) <= 1);
}

TEST_CASE("with no count, sweeps run to the solution at every depth") {
  Random random(45);
  for (const int bits : {8, 16, 32}) {
    for (const std::string_view shape : {"blob", "everything"}) {
      const Blend blend = random_blend(random, shape, 36, 28, bits == 16 ? 3 : 1, bits);
      for (const char* method : {"equ", "grid"}) {
        INFO(method, " on ", shape, " at ", bits, " bits");
        const Blended result = run(blend, {{"method", method}, {"residual-interval", 100}});
        CHECK(result.converged);
        CHECK(result.warnings.empty());
        CHECK(max_difference(result.picture, oracle::solve_directly(blend)) <=
              (bits == 32 ? 3e-7 : 1));
      }
    }
  }
}

TEST_CASE("sweeps get past the point where single precision stalls") {
  // A strip that is fixed at one end, 50,000 levels from the first guess.
  Blend blend{Raster(90, 1, 1, 16), Raster(90, 1, 1, 8, 255), Raster(90, 1, 1, 16, 60'000)};
  blend.mask.value()(0, 0) = 0;
  blend.target(0, 0) = 10'000;
  const Blended result = run(blend, {{"method", "equ"}});
  CHECK(result.picture == Raster(90, 1, 1, 16, 10'000));
  CHECK(
      sweep(blend, "equ", "red-black", std::lround(result.progress.metric("iterations"))).picture !=
      result.picture);
}

TEST_CASE("tiles and reports do not change the picture") {
  Random random(13);
  const Blend blend = random_blend(random, "holes", 420, 150, 3, 32);
  for (const char* order : {"jacobi", "red-black"}) {
    const Raster expected = sweep(blend, "grid", order, 75).picture;
    for (const Options& options :
         std::vector<Options>{{{"grid-x", 1}, {"grid-y", 1}},
                              {{"grid-x", 5}, {"grid-y", 200}},
                              {{"grid-x", 2147483647}, {"grid-y", 2147483647}},
                              {{"residual-interval", 7}}}) {
      CHECK(sweep(blend, "grid", order, 75, options).picture == expected);
    }
  }
}

TEST_CASE("sweeps warn when they stop far from the solution, and only then") {
  Random random(14);
  const Blend blend = random_blend(random, "blob", 64, 64);
  const Raster exact = oracle::solve_directly(blend);
  for (const char* method : {"equ", "grid"}) {
    const Blended early = sweep(blend, method, "jacobi", 200);
    CHECK_FALSE(early.converged);
    CHECK(early.warnings.at(0) == Containing{"not converged"});
    CHECK(std::abs(early.progress.metric("error") - max_difference(early.picture, exact)) < 1.5);

    const Blended late = sweep(blend, method, "jacobi", 5000);
    CHECK(late.converged);
    CHECK(late.warnings.empty());
    CHECK(max_difference(late.picture, exact) <= 1);
  }
}

TEST_CASE("an option that cannot be honoured is refused") {
  Random random(15);
  const Blend blend = random_blend(random, "everything", 9, 9);
  const auto refusal = [&](const Options& options) {
    return message_of<InputError>([&] { run(blend, options); });
  };
  CHECK(refusal({{"iterations", 3}}) == Containing{"-n is for sweeps"});
  CHECK(refusal({{"sweep", "jacobi"}}) == Containing{"--sweep is for sweeps"});
  CHECK(refusal({{"residual-interval", 3}}) == Containing{"--residual-interval is for sweeps"});
  CHECK(refusal({{"method", "equ"}, {"sweep", "jacobi"}}) == Containing{"--sweep red-black"});
}
