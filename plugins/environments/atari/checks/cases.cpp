// `atari` on its own cartridge: against ALE's record of it, against plain observations, and against
// `serial`.
#include <algorithm>
#include <cmath>

#include "check/case.hpp"
#include "environments/atari/checks/cartridge.hpp"
#include "environments/atari/checks/record.hpp"

namespace weft::conformance {
namespace {

using namespace test;

void check_against_ale(const Subject& subject) {
  const std::uint32_t found = atari_checksum(subject.runner());
  expect(found == ale_checksum, "its RAM, pixels, rewards and lives have the checksum ", found,
         ", and ALE's ", ale_checksum);
}

/// The mean of the brighter of two RGB pictures, over the area of one of side x side pixels.
double pooled_grey(const std::vector<std::uint8_t>& a, const std::vector<std::uint8_t>& b,
                   Index side, Index row, Index column) {
  const auto overlap = [&](Index source, Index target, Index size) {
    return static_cast<double>(std::min((source + 1) * side, (target + 1) * size) -
                               std::max(source * side, target * size)) /
           static_cast<double>(size);
  };
  const auto grey = [](const std::uint8_t* rgb) {
    return std::round(0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]);
  };
  double mean = 0;
  for (Index y = row * 210 / side; y * side < (row + 1) * 210; ++y) {
    for (Index x = column * 160 / side; x * side < (column + 1) * 160; ++x) {
      const Index at = 3 * (160 * y + x);
      mean += overlap(y, row, 210) * overlap(x, column, 160) * std::max(grey(&a[at]), grey(&b[at]));
    }
  }
  return mean;
}

void check_observations(const Subject& subject, Index side) {
  const CheckCartridge cartridge;
  Games frames(subject.runner(), "atari", 1,
               cartridge.options({{"observation", "ram"}, {"frame-skip", 1}}), true);
  Games steps(subject.runner(), "atari", 1,
              cartridge.options({{"screen-size", side}, {"frame-stack", 2}}));
  std::vector<std::vector<std::uint8_t>> pictures;
  for (int frame = 0; frame < 8; ++frame) {
    frames.step();
    pictures.push_back(frames.picture());
    if (frame % 4 == 3) steps.step();
  }
  const std::uint8_t* shade = steps.of<std::uint8_t>("observations", 0).data();
  for (const int last : {3, 7}) {
    for (Index i = 0; i < side * side; ++i, ++shade) {
      const double expected =
          pooled_grey(pictures[last - 1], pictures[last], side, i / side, i % side);
      if (std::abs(*shade - expected) > 0.501)
        throw Error(
            concat("pixel ", i, " after frame ", last, " is ", +*shade, ", and not ", expected));
    }
  }
}

bool have_same_results(const Games& a, Index i, const Games& b, Index j) {
  const auto are_equal = [&](const char* port) {
    return std::ranges::equal(a.of<std::uint8_t>(port, i), b.of<std::uint8_t>(port, j));
  };
  return are_equal("observations") && are_equal("terminated") && are_equal("truncated") &&
         a.of("rewards", i)[0] == b.of("rewards", j)[0] &&
         (!a.has_ended(i) || are_equal("final-observations"));
}

/// Serial runs one more console before the subject's first, so this also shows that a console
/// depends on its global index alone.
void check_consoles_against_serial(const Subject& subject) {
  constexpr Index count = 3;
  const CheckCartridge cartridge;
  Options options = cartridge.options(
      {{"start-states", 2}, {"noop-max", 9}, {"life-loss", "reset"}, {"consoles-per-warp", 2}});
  Games serial(subject.serial_runner(), "atari", count + 1, options);
  options.emplace_back("first", 1);
  Games own(subject.runner(), "atari", count, options);
  Random random(4);
  int ended = 0;
  for (int step = 0; step < 8; ++step) {
    for (Index i = 0; i < count; ++i)
      serial.actions[i + 1] = own.actions[i] = random.between(0, 17);
    own.step();
    serial.step();
    for (Index i = 0; i < count; ++i) {
      expect(have_same_results(own, i, serial, i + 1), "console ", i, " differs in step ", step);
      ended += own.has_ended(i) ? 1 : 0;
    }
  }
  expect(ended >= count, "too few episodes ended");
}

void check_saved_state(const Subject& subject) {
  const CheckCartridge cartridge;
  Games first(subject.runner(), "atari", 2, cartridge.options());
  Games second(subject.runner(), "atari", 2, cartridge.options({{"seed", 9}}));
  first.actions = {1, 3};
  first.step();
  second.start_from(first.published("state"));
  for (int step = 0; step < 3; ++step) {
    for (Index i = 0; i < 2; ++i) {
      expect(std::ranges::equal(first.of<std::uint8_t>("observations", i),
                                second.of<std::uint8_t>("observations", i)),
             "a restored console differs after ", step, " steps");
      first.actions[i] = second.actions[i] = static_cast<std::int32_t>(5 * step + i);
    }
    first.step();
    second.step();
  }
}

const Registration atari_cases({
    {"atari", "gives the frames that ALE gives", check_against_ale},
    {"atari", "84x84 pixels show the frames",
     [](const Subject& subject) { check_observations(subject, 84); }},
    {"atari", "50x50 pixels show the frames",
     [](const Subject& subject) { check_observations(subject, 50); }},
    {"atari", "agrees with serial", check_consoles_against_serial},
    {"atari", "goes on from a saved state", check_saved_state},
});

}  // namespace
}  // namespace weft::conformance
