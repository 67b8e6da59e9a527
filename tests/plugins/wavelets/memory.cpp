// The memory that the transforms reserve, and the outputs that a caller keeps.
#include "check/support/runner.hpp"
#include "support/memory_checks.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("wavelets");

TEST_CASE("the estimate of a transform's memory covers its peak, and is close to it") {
  Random random(49);
  for (const Shape& shape : std::vector<Shape>{{3000}, {90, 70}, {20, 18, 17}}) {
    const Array array = random_array(random, shape);
    for (const bool is_column_major : {false, true}) {
      const TypedArray signal(array, dtype_of<std::uint16_t>(), is_column_major);
      const auto check = [&](const char* operation, const Options& options, const Data& input) {
        INFO(operation, ' ', join(shape, "x"), ' ', to_string(options));
        MemoryTrial("wavelets", operation, options, [&](Operation& transform) {
          transform.data("input") = input;
          if (transform.has_port("picture")) transform.data("picture").is_wanted = shape.size() < 3;
        }).check_estimate();
      };
      for (const char* wavelet : {"haar", "db3", "int53"}) {
        const Options options{{"wavelet", wavelet}, {"levels", 3}};
        check("dwt", options, {signal.tensor()});
        check("idwt", {}, Runner()("dwt", {signal.tensor()}, options).as_input());
      }
      check("denoise", {{"wavelet", "db2"}}, {signal.tensor()});
      if (shape.size() == 1) {
        const Options inexact{{"wavelet", "dmey"}, {"levels", 1}};
        check("idwt", {}, Runner()("dwt", {signal.tensor()}, inexact).as_input());
        check("denoise", {{"shifts", 1}, {"keep", 0.1}}, {signal.tensor()});
      }
      if (shape.size() != 2) continue;
      for (const char* variant : {"row-column", "transposed", "reordered", "blocked"}) {
        check("dwt", {{"variant", variant}}, {signal.tensor()});
      }
    }
  }
}

TEST_CASE("a second run on a larger input gets an estimate of its own") {
  Random random(52);
  const Array small = random_array(random, {30, 30});
  const Array large = random_array(random, {90, 70});
  const auto binding = [](const Array& array) {
    return [&array](Operation& transform) { transform.port("input") = array.tensor(); };
  };
  for (const char* operation : {"dwt", "denoise"}) {
    MemoryTrial("wavelets", operation, {{"levels", 2}}, binding(large), binding(small))
        .check_estimate();
  }
}

TEST_CASE("every output of the transforms is kept without a copy") {
  Random random(50);
  Array image = random_array(random, {40, 30});
  const auto change_image = [&] { image.values[random.between(0, 1199)] += 1000; };
  for (const auto& [name, port] :
       {std::pair{"dwt", "output"}, {"dwt", "packed"}, {"dwt", "picture"}, {"denoise", "output"}}) {
    INFO(std::string(name), ' ', std::string(port));
    auto operation = registry().create(name);
    operation->port("input") = image.tensor();
    operation->data(port).is_wanted = true;
    check_keeping(std::move(operation), port, change_image);
  }
  for (const std::string wavelet : {"db2", "int53"}) {
    CAPTURE(wavelet);
    const TypedArray signal(image, dtype_of<std::int16_t>());
    TransformOutput bands = Runner()("dwt", {signal.tensor()}, {{"wavelet", wavelet}});
    auto idwt = registry().create("idwt");
    idwt->data("input") = bands.as_input();
    check_keeping(std::move(idwt), "output", [&] { bands.arrays.at("dd_1").values[0] += 50; });
  }
}

TEST_CASE("outputs of several sizes are reused if the caller keeps each until it has the next") {
  Random random(53);
  const Array signal = random_array(random, {9000});
  const auto cwt = registry().create("cwt", {{"wavelet", "mexh"}, {"scales", "2,3"}});
  cwt->port("input") = signal.tensor();
  cwt->run();
  KeptData kept = keep(*cwt, "output");
  const std::vector<std::weak_ptr<const void>> first(kept.memory.begin(), kept.memory.end());
  for (int run = 0; run < 2; ++run) {
    cwt->run();
    kept = keep(*cwt, "output");
  }
  CHECK(first.size() == 4);
  for (const auto& block : first) CHECK(std::ranges::count(kept.memory, block.lock()) == 1);
}

TEST_CASE("an output that was kept in the middle of denoising does not change") {
  Random random(51);
  const Array signal = random_array(random, {200});
  const auto denoise = registry().create("denoise", {{"shifts", 2}});
  denoise->port("input") = signal.tensor();
  denoise->start();
  REQUIRE_FALSE(denoise->step().done);
  denoise->publish();
  const KeptData early = keep(*denoise, "output");
  const std::vector<std::byte> values = bytes_of(early);
  while (!denoise->step().done) denoise->publish();
  denoise->publish();
  CHECK((bytes_of(denoise->data("output")) != values));
  CHECK((bytes_of(early) == values));
}
