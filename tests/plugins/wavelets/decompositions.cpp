// The transforms other than the DWT: as commands, at sizes that threads share, and their memory.
#include <weft/options.hpp>

#include <atomic>

#include "check/support/thread_ranks.hpp"
#include "support/command_fixture.hpp"
#include "support/memory_checks.hpp"
#include "wavelets/checks/decomposition_trial.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("wavelets");

TEST_CASE_FIXTURE(CommandFixture, "every transform gives a picture back, with no flags") {
  for (const std::string name : {"swt", "wpt", "starlet", "dtcwt", "fsdwt", "mra"}) {
    CAPTURE(name);
    succeed(name + " -i t.png -o c.npz");
    succeed('i' + name + " -i c.npz -o out.png");
    CHECK(load(folder / "out.png") == blend.target);
  }
}

TEST_CASE_FIXTURE(CommandFixture, "bad levels, scales and shapes are refused with their option") {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"swt --levels 6", "--levels"},
           {"swt --start-level 5 --levels 1", "--start-level"},
           {"swt -w int53", "bior2.2"},
           {"starlet --levels 9", "--levels"},
           {"dtcwt --axes 0,2", "--axes"},
           {"wpt --axes 0,1,2 --levels 2 -w db20 --mode wrap", "mode"},
           {"fsdwt --depths 1", "--depths"},
           {"dwt --wavelets haar,db2,db3", "--wavelets"},
           {"cwt --scales 0", "--scales"},
           {"cwt --scales 1,2", "scales from 2"},
           {"cwt --scales 1e13", "--scales"},
           {"cwt --frequencies 440", "--sample-rate"},
           {"cwt --band 0.3,0.1", "--band"},
           {"cwt -w db2", "--wavelet"}}) {
    CHECK(refusal(line + " -i t.png -o c.npz") == Containing{cause});
  }
  succeed("swt -i t.png -o c.npz --levels 2");
  CHECK(refusal("idwt -i c.npz -o out.png") == Containing{"weft-swt"});
  CHECK(refusal("iswt -i c.npz -o out.png --gains 1,2,3,4") == Containing{"--gains"});
}

TEST_CASE_FIXTURE(CommandFixture,
                  "--gains leaves alpha alone, and clips no result that lacks its background") {
  const Raster picture =
      Raster(random_picture(random, 24, 20, 4, 16)).paint([&](Index, Index, Index c) {
        return random.between(100, c == 3 ? 60'000 : 170);
      });
  save(picture, folder / "in.png");
  for (const std::string name : {"dwt", "starlet", "dtcwt"}) {
    succeed(name + " -i in.png -o c.npz --levels 1");
    CHECK(refusal('i' + name + " -i c.npz -o out.png --gains 1,0") == Containing{"--range"});
    succeed('i' + name + " -i c.npz -o out.png --gains 0.5");
    const Raster smooth = load(folder / "out.png");
    CHECK(smooth != picture);
    CHECK(Raster(smooth).paint([&](Index x, Index y, Index c) {
      return (c == 3 ? picture : smooth)(x, y, c);
    }) == smooth);
  }
}

TEST_CASE("denoise and dtcwt refuse complex input") {
  const Array parts({64, 2});
  for (const char* operation : {"denoise", "dtcwt"}) {
    CHECK(message_of<InputError>([&] {
            (void)Runner()(operation, {parts.tensor().as_complex()});
          }) == Containing{"takes real numbers"});
  }
}

TEST_CASE("an output that cannot fit is refused before any work") {
  const float zero = 0;
  const Tensor huge(&zero, {1 << 20, 1 << 20}, {0, 0});
  for (const char* operation : {"swt", "wpt", "starlet", "dtcwt", "fsdwt", "mra", "cwt"}) {
    CHECK(message_of<InputError>([&] { (void)Runner()(operation, {huge}); }) ==
          Containing{"the job needs"});
  }
}

TEST_CASE("the redundant transforms on lines longer than a chunk, shared by threads") {
  Random random(71);
  const oracle::Separable db2{{0, 1}, {oracle::Wavelet::db2()}, 1};
  for (const DecompositionTrial& trial :
       std::vector<DecompositionTrial>{{oracle::swt(db2, 2), {33, 1100}, dtype_of<float>()},
                                       {oracle::starlet({0}, 2, "reflect"), {40'001}},
                                       {oracle::dtcwt({0, 1}, 2), {30, 1101}}}) {
    CHECK(trial.find_fault({{.backend = "omp", .threads = 3}}, random) == "");
  }
}

TEST_CASE("every transform gives the same bits on more ranks than it has rows") {
  Random random(72);
  const Array signal = random_array(random, {4, 11});
  for (const std::string name : {"swt", "wpt", "starlet", "dtcwt", "fsdwt", "mra"}) {
    CAPTURE(name);
    const Options options{{"levels", 2}, {"axes", "0,1"}};
    const TransformOutput bands = Runner()(name, {signal.tensor()}, options);
    const Array back = Runner()('i' + name, bands.as_input()).array;
    std::atomic<int> agreed = 0;
    on_ranks(5, [&](const auto& ranks) {
      const Runner run{{.backend = "omp", .threads = 1, .communicator = ranks}};
      agreed += run(name, {signal.tensor()}, options).arrays == bands.arrays ? 1 : 0;
      agreed += run('i' + name, bands.as_input()).array == back ? 1 : 0;
    });
    CHECK(agreed == 10);
  }
}

TEST_CASE("the estimate of each transform's memory covers its peak, and is close to it") {
  Random random(73);
  const Array image = random_array(random, {50, 61});
  const auto check = [&](const std::string& operation, const Options& options, const Data& input) {
    INFO(operation, ' ', to_string(options));
    MemoryTrial("wavelets", operation, options, [&](Operation& transform) {
      transform.data("input") = input;
    }).check_estimate();
  };
  for (const std::string name : {"swt", "wpt", "starlet", "dtcwt", "fsdwt", "mra"}) {
    check(name, {{"levels", 2}}, {image.tensor()});
    check('i' + name, {}, Runner()(name, {image.tensor()}, {{"levels", 2}}).as_input());
  }
  check("cwt", {{"voices", 2}}, {image.tensor()});
}

TEST_CASE("cwt of a long signal goes in pieces, which meet without a seam") {
  Random random(74);
  const TypedArray signal(random_array(random, {70'000}), dtype_of<float>());
  // So many rows make a piece shorter than the signal.
  Options options{{"scales", Value::List(512, Value(3.0))}, {"step", 701}, {"wavelet", "mexh"}};
  const auto cwt = registry().create("cwt", options);
  cwt->port("input") = signal.tensor();
  cwt->start();
  int steps = 1;
  while (!cwt->step().done) ++steps;
  cwt->publish();
  CHECK(steps > 1);
  options.emplace_back("scales", "3");
  CHECK((Array(cwt->data("output").array("coefficients").slice(0, 511, 1)) ==
         Runner()("cwt", {signal.tensor()}, options, "coefficients").array));
}

TEST_CASE(
    "a scalogram is brightest at a tone's frequency despite an offset, and pale outside the cone") {
  Array tone({4000});
  for (double n = 0; double& value : tone.values)
    value = 1000 + std::sin(0.04 * std::numbers::pi * n++);
  Data sound{tone.tensor()};
  sound.attributes = {{"sample-rate", 5000}};
  const Array picture = Runner()("cwt", sound, {{"band", "10,1000"}}, "picture").array;
  const auto green_at = [&](Index x, Index y) {
    return picture.values[(y * picture.shape[1] + x) * 3 + 1];
  };
  // The plot has the columns 110 to 1009, and the rows 40 to 459. So 100 Hz is in its middle.
  Index brightest = 40;
  for (Index y = 40; y < 460; ++y)
    brightest = green_at(560, y) > green_at(560, brightest) ? y : brightest;
  CHECK(std::abs(brightest - 250) <= 5);
  CHECK(green_at(560, 450) < 30);
  CHECK(green_at(120, 450) > 100);
}
