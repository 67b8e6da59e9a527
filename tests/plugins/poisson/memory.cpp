// The memory that a blend reserves, and the output that a caller keeps.
#include "poisson/checks/masks.hpp"
#include "support/memory_checks.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("poisson");

TEST_CASE("the estimate of a blend's memory covers its peak, and is close to it") {
  Random random(46);
  Blend with_islands = random_blend(random, "blob", 30, 24, 4);
  erase(with_islands.target, random_mask(random, "islands", 30, 24));
  for (const Blend& blend : {random_blend(random, "blob", 31, 27, 3),
                             random_blend(random, "holes", 24, 20, 1, 16), with_islands}) {
    for (const Options& method : std::vector<Options>{{},
                                                      {{"method", "equ"}},
                                                      {{"method", "grid"}},
                                                      {{"method", "equ"}, {"iterations", 3}},
                                                      {{"method", "grid"}, {"iterations", 3}}}) {
      INFO(blend.target.width, " wide, ", to_string(method));
      std::optional<BoundBlend> bound;
      MemoryTrial("poisson", "poisson", method, [&](Operation& poisson) {
        bound.emplace(blend, poisson);
      }).check_estimate();
    }
  }
}

TEST_CASE("the estimate holds on lists too") {
  Random random(49);
  for (const Blend& blend : {random_blend(random, "ring", 200, 120, 3, 16),
                             random_blend(random, "blob", 520, 520, 3, 8)}) {
    std::optional<BoundBlend> bound;
    MemoryTrial("poisson", "poisson", {}, [&](Operation& poisson) {
      bound.emplace(blend, poisson);
    }).check_estimate();
  }
}

TEST_CASE("a blend's output is kept without a copy") {
  Random random(47);
  auto solver = registry().create("poisson");
  Operation& poisson = *solver;
  std::optional<BoundBlend> bound;
  const auto bind_another = [&] { bound.emplace(random_blend(random, "blob", 30, 20), poisson); };
  bind_another();
  check_keeping(std::move(solver), "output", bind_another);
}

TEST_CASE("an output that was kept in the middle of a blend does not change") {
  Random random(48);
  const auto poisson = registry().create("poisson");
  const BoundBlend bound(random_blend(random, "blob", 40, 30, 3, 32), *poisson);
  poisson->start();
  poisson->step();
  poisson->publish();
  const KeptData early = keep(*poisson, "output");
  CHECK(early.tensor.bytes() == poisson->port("output").bytes());
  const std::vector<std::byte> values = bytes_of(early);
  while (!poisson->step().done) poisson->publish();
  poisson->publish();
  CHECK((bytes_of(poisson->data("output")) != values));
  CHECK((bytes_of(early) == values));
}
