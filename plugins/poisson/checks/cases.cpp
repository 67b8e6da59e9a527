// `poisson` against its oracles, closed forms and invariants.
#include "poisson/checks/oracle.hpp"

#include <weft/options.hpp>

#include <cmath>
#include <numeric>

#include "check/case.hpp"
#include "poisson/checks/masks.hpp"

namespace weft::conformance {
namespace {

using namespace test;

constexpr std::array gradients{"src", "avg", "max"};

Blended run_on(const Subject& subject, const Blend& blend, const Options& options = {}) {
  return run(blend, options, subject.placement, subject.registry);
}

std::string describe(const Blend& blend, const Options& options = {}) {
  const Raster& target = blend.target;
  return concat(target.width, 'x', target.height, 'x', target.channels, " at ", target.bits,
                " bits, -g ", blend.gradient, ' ', to_string(options), ": ");
}

void expect_exact(const Subject& subject, const Blend& blend) {
  const std::string fault =
      oracle::find_fault(blend, run_on(subject, blend, {{"luma", true}, {"fill-overhang", true}}));
  expect(fault.empty(), describe(blend), fault);
}

Options sweeps(const char* method, bool red_black, Index count) {
  return {{"method", method}, {"sweep", red_black ? "red-black" : "jacobi"}, {"iterations", count}};
}

void check_mask_shape(const Subject& subject, std::string_view shape, int seed) {
  Random random(seed);
  for (const int bits : {8, 16}) {
    Blend blend =
        random_blend(random, shape, random.between(20, 150), random.between(20, 50), 3, bits);
    blend.gradient = gradients.at((seed + bits) % 3);
    expect_exact(subject, blend);
  }

  const Blend blend = random_blend(random, shape, random.between(5, 140), random.between(5, 40),
                                   seed % 2 == 0 ? 3 : 1, 32);
  const Index count = random.between(1, 24);
  for (const bool red_black : {false, true}) {
    if (!red_black && shape == "everything") continue;
    const Raster plain = oracle::sweep(blend, count, red_black);
    for (const char* method : {"equ", "grid"}) {
      const Options options = sweeps(method, red_black, count);
      const double error = max_difference(run_on(subject, blend, options).picture, plain);
      expect(error < 3e-6, describe(blend, options), "a pixel is ", error, " from plain sweeps");
    }
  }
}

void check_thin_pictures(const Subject& subject) {
  Random random(1);
  for (const auto& [width, height] :
       {std::pair{1, 1}, {1, 2}, {2, 1}, {2, 2}, {3, 17}, {16, 3}, {1, 40}, {1025, 1}}) {
    for (const std::string_view shape : {"noise", "everything"}) {
      expect_exact(subject, random_blend(random, shape, width, height, 1, 16));
    }
  }
}

void check_depths(const Subject& subject) {
  Random random(2);
  const auto picture = [&](int choice) {
    return random_picture(random, 13, 9, 1 + choice % 4, 8 << (choice / 4));
  };
  for (int choice = 0; choice < 16; ++choice) {
    Blend blend{picture(choice), random_mask(random, "holes", 13, 9),
                picture((7 * choice + 5) % 16)};
    blend.gradient = gradients.at(choice % 3);
    expect_exact(subject, blend);
  }
}

void check_placement(const Subject& subject) {
  Random random(3);
  for (int trial = 0; trial < 9; ++trial) {
    expect_exact(subject, {random_picture(random, 27, 21),
                           random_mask(random, "slits", 35, 20),
                           random_picture(random, 40, 23),
                           {random.between(-9, 9), random.between(-9, 12)},
                           {random.between(-15, 15), random.between(-9, 12)},
                           gradients.at(trial % 3)});
  }
}

/// Some visible pieces of the target lie wholly under the patch. With no number of iterations, the
/// sweeps must reach the exact solution too.
void check_erased_pixels(const Subject& subject) {
  Random random(7);
  Blend blend = random_blend(random, "blob", 26, 22, 2, 16);
  erase(blend.target, random_mask(random, "islands", 26, 22));
  erase(blend.source, random_mask(random, "holes", 26, 22));
  const Raster exact = oracle::solve_directly(blend);
  for (const char* method : {"multigrid", "equ", "grid"}) {
    const Options options{{"method", method}};
    const double error = max_difference(run_on(subject, blend, options).picture, exact);
    expect(error <= 1, describe(blend, options), "a pixel is off by ", error);
  }
}

/// A source that is the target plus a constant has the target's gradients, and one that is flat
/// leaves the harmonic function that the boundary sets, which for a plane is that plane.
void check_closed_forms(const Subject& subject) {
  Random random(4);
  Blend blend = random_blend(random, "holes", 70, 40, 3, 16);
  blend.source = blend.target;
  for (double& sample : blend.source.samples) sample -= 1000;
  expect(run_on(subject, blend).picture == blend.target, "a shifted copy of the target changes it");

  const Raster plane =
      Raster(blend.target).paint([](Index x, Index y, Index c) { return 500 * x + 300 * y + c; });
  blend.source.paint([](Index, Index, Index) { return 7; });
  blend.target.paint([&](Index x, Index y, Index c) {
    return blend.mask.value()(x, y) != 0 ? 0 : plane(x, y, c);
  });
  expect(run_on(subject, blend).picture == plane,
         "a hole in a plane is not filled with that plane");

  blend = random_blend(random, "everything", 30, 20, 1, 64);
  const auto sum = [](const Raster& r) { return std::reduce(r.samples.begin(), r.samples.end()); };
  expect(std::abs(sum(run_on(subject, blend).picture) - sum(blend.target)) < 1e-9,
         "a mask over the whole target changes its mean");
}

/// The picture is large enough for several tiles, threads, and levels that ranks share.
void check_same_as_serial(const Subject& subject) {
  const Runner serial = subject.serial_runner();
  Random random(5);
  const Blend blend = random_blend(random, "holes", 300, 110, 1, 32);
  expect_exact(subject, blend);
  for (const bool red_black : {false, true}) {
    Options options = sweeps("grid", red_black, 19);
    const Raster expected = run(blend, options, serial.placement, serial.backends).picture;
    for (const Options& more : std::vector<Options>{
             {{"mpi-sync-interval", 1000}},
             {{"grid-x", 5}, {"grid-y", 38}, {"mpi-sync-interval", 1}},
             {{"method", "equ"}, {"mpi-sync-interval", 4}, {"residual-interval", 6}}}) {
      options.insert(options.end(), more.begin(), more.end());
      expect(run_on(subject, blend, options).picture == expected, describe(blend, options),
             "the bits are not serial's");
    }
  }
}

void check_refusals(const Subject& subject) {
  Random random(6);
  const Blend sound = random_blend(random, "blob", 20, 20, 3, 32);
  std::vector<Blend> unsound(3, sound);
  unsound[0].mask = Raster(20, 20);
  unsound[1].at = {20, 0};
  unsound[2].source(10, 10) = std::nan("");
  for (const Blend& blend : unsound) {
    try {
      run_on(subject, blend);
    } catch (const InputError&) {
      continue;
    }
    throw Error("it took an empty mask, a patch outside the target, or a NaN");
  }
}

Cases list_poisson_cases() {
  Cases cases;
  for (int seed = 0; const std::string_view shape : mask_shapes) {
    cases.push_back(
        {"poisson", concat("all methods against oracles: ", shape),
         [shape, seed](const Subject& subject) { check_mask_shape(subject, shape, seed); }});
    ++seed;
  }
  cases.insert(cases.end(), {{"poisson", "the smallest and thinnest pictures", check_thin_pictures},
                             {"poisson", "mixed depths and channels", check_depths},
                             {"poisson", "patches over the edges", check_placement},
                             {"poisson", "erased pixels", check_erased_pixels},
                             {"poisson", "closed forms", check_closed_forms},
                             {"poisson", "the same sweeps as serial", check_same_as_serial},
                             {"poisson", "refusals", check_refusals}});
  return cases;
}

const Registration poisson_cases(list_poisson_cases());

}  // namespace
}  // namespace weft::conformance
