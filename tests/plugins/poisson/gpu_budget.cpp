// What a blend asks of a GPU.
#include "support/gpu_budget.hpp"

#include "poisson/checks/masks.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("emulated");

TEST_CASE("an exact megapixel blend keeps to its budget, and each picture crosses once" *
          doctest::skip(is_sanitized)) {
  Random random(1);
  Blend blend = random_blend(random, "blob", 1470, 1470);
  for (const char* gradient : {"src", "max"}) {  // On lists, and over the box.
    blend.gradient = gradient;
    const auto poisson = emulator_registry().create("poisson", {{"gradient", gradient}});
    const BoundBlend bound(blend, *poisson);
    GpuBudget{.kernels = 200, .launches = 20, .waits = 3}.check(
        *poisson, [&] { CHECK(poisson->run().metric("unknowns") > 1e6); });

    constexpr double pixels = 1470 * 1470;
    CHECK(poisson->device_usage().metric("bytes_to_device") < 6.2 * pixels);
    CHECK(poisson->device_usage().metric("bytes_to_host") < 3.01 * pixels);
    CHECK(Raster(poisson->port("output")) == run(blend).picture);
  }
}

TEST_CASE("iterations that are queued and not needed change nothing, nor does a second batch") {
  Random random(2);
  for (const auto& [bits, needs_second_batch] : {std::pair{8, false}, {32, true}}) {
    const Blend blend = random_blend(random, "holes", 90, 70, 3, bits);
    const Blended expected = run(blend);
    const Blended result = run(blend, {}, {}, emulator_registry());
    CHECK((expected.progress.metric("iterations") > 7) == needs_second_batch);
    CHECK(result.progress.metric("iterations") == expected.progress.metric("iterations"));
    CHECK(result.picture == expected.picture);
  }
}
