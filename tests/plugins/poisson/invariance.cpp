// The same bits, whatever runs the job. Pictures are float64, so that nothing hides in rounding.
#include <weft/options.hpp>

#include "check/support/thread_ranks.hpp"
#include "poisson/checks/masks.hpp"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

const std::vector<Options> methods{
    {},
    {{"method", "equ"}, {"iterations", 41}},
    {{"method", "equ"}, {"iterations", 41}, {"mpi-sync-interval", 1}},
    {{"method", "grid"}, {"iterations", 41}, {"mpi-sync-interval", 5}},
    {{"method", "grid"}, {"iterations", 41}, {"sweep", "red-black"}, {"mpi-sync-interval", 1000}},
};

Raster run_on_ranks(int ranks, const Blend& blend, const Options& options) {
  std::vector<Raster> pictures(ranks);
  on_ranks(ranks, [&](const auto& communicator) {
    pictures[communicator->rank()] =
        run(blend, options, {.backend = "omp", .threads = 1, .communicator = communicator}).picture;
  });
  return pictures[0];
}

}  // namespace

TEST_SUITE_BEGIN("poisson");

TEST_CASE("the same on every backend and for any number of threads") {
  Random random(16);
  const Blend blend = random_blend(random, "holes", 333, 301, 3, 64);
  for (const Options& method : methods) {
    const Raster expected = run(blend, method, {.backend = "serial"}).picture;
    for (const int threads : is_sanitized ? std::vector{3} : std::vector{1, 2, 3, 7}) {
      CHECK(run(blend, method, {.backend = "omp", .threads = threads}).picture == expected);
    }
  }
}

TEST_CASE("the same for any number of ranks, even more than there are rows") {
  Random random(17);
  for (const Blend& blend : {random_blend(random, "blob", 310, 290, 1, 64),
                             random_blend(random, "islands", 50, 61, 3, 64),
                             random_blend(random, "everything", 41, 30, 3, 64),
                             random_blend(random, "slits", 900, 47, 1, 64),
                             random_blend(random, "top edge", 40, 14, 3, 64),
                             random_blend(random, "noise", 40, 2, 3, 64)}) {
    for (const Options& method : methods) {
      const Raster expected = run(blend, method).picture;
      for (const int ranks : is_sanitized ? std::vector{5} : std::vector{2, 3, 5}) {
        INFO(blend.target.width, " wide, ", ranks, " ranks, ", to_string(method));
        CHECK(run_on_ranks(ranks, blend, method) == expected);
      }
    }
  }
}

TEST_CASE("the same on lists and with coarse leaves, for any threads and ranks") {
  Random random(45);
  for (const Blend& blend : {random_blend(random, "ring", 200, 120, 3, 64),
                             random_blend(random, "blob", 520, 520, 3, 8)}) {
    const Options options{{"keep-colours", 0.1}, {"feather", 3}};
    const Raster expected = run(blend, options, {.backend = "serial"}).picture;
    CHECK(run(blend, options, {.backend = "omp", .threads = 3}).picture == expected);
    CHECK(run_on_ranks(3, blend, options) == expected);
  }
}

TEST_CASE("the same for any ranks with transparent pixels, and when sweeps run to the solution") {
  Random random(44);
  const Blend opaque = random_blend(random, "blob", 24, 50, 2, 64);
  Blend cut_out = opaque;
  erase(cut_out.target, random_mask(random, "islands", 24, 50));
  erase(cut_out.source, random_mask(random, "holes", 24, 50));
  for (const auto& [blend, method] :
       std::vector<std::pair<Blend, Options>>{{cut_out, {}},
                                              {cut_out, {{"method", "grid"}}},
                                              {opaque, {{"method", "equ"}, {"sweep", "jacobi"}}}}) {
    CHECK(run_on_ranks(3, blend, method) == run(blend, method).picture);
  }
}

TEST_CASE("an operation that is run again does not depend on its last run") {
  Random random(18);
  for (const Options& method : methods) {
    const auto solver =
        registry().create<Solver>("poisson", method, {.log = [](const auto&...) {}});
    for (const std::string_view shape : {"everything", "islands", "blob", "lines", "left edge"}) {
      const Blend blend =
          random_blend(random, shape, random.between(30, 120), random.between(30, 120), 3, 64);
      const BoundBlend bound(blend, *solver);
      solver->run([&](const Progress&) { solver->publish(); });
      CHECK(Raster(solver->port("output")) == run(blend, method).picture);
    }
  }
}

TEST_CASE("the caller's arrays may have any strides") {
  Random random(19);
  const Raster source = random_picture(random, 31, 31);
  const Raster target = random_picture(random, 31, 31);
  const auto turned = [](const Packed& packed) {
    // Transposed, mirrored, and with blue first.
    return Tensor(packed.tensor().data<std::uint8_t>() + 92, {31, 31, 3}, {-3, 93, -1});
  };
  const Packed packed_source(source);
  const Packed packed_target(target);
  const auto solver = registry().create<Solver>("poisson", {{"at", "4,5"}});
  solver->port("source") = turned(packed_source);
  solver->port("target") = turned(packed_target);
  solver->run();
  const Blend dense{Raster(turned(packed_source)), {}, Raster(turned(packed_target)), {}, {4, 5}};
  CHECK(Raster(solver->port("output")) == run(dense).picture);
}
