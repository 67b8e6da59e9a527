// `pong` and `cartpole` against their rules, and against `serial`.
#include <algorithm>
#include <cmath>
#include <deque>

#include "check/case.hpp"
#include "environments/checks/games.hpp"
#include "environments/checks/oracle.hpp"

namespace weft::conformance {
namespace {

using namespace test;

/// Serial runs three more games before the subject's first, so this also shows that a game depends
/// on its global index alone.
void check_against_serial(const Subject& subject, const char* environment, Index count, int steps) {
  const Runner on_serial = subject.serial_runner();
  Games own(subject.runner(), environment, count, {{"first", 3}, {"seed", 7}});
  Games serial(on_serial, environment, count + 3, {{"seed", 7}});
  Random random(1);
  int ended = 0;
  for (int step = 0; step < steps; ++step) {
    for (Index i = 0; i < count; ++i) serial.actions[i + 3] = own.actions[i] = random.between(0, 1);
    own.step();
    serial.step();
    for (Index i = 0; i < count; ++i) {
      expect(own.has_ended(i) == serial.has_ended(i + 3), "an episode ends elsewhere, in step ",
             step);
      ended += own.has_ended(i) ? 1 : 0;
      for (const char* port :
           {"rewards", own.has_ended(i) ? "final-observations" : "observations"}) {
        expect(std::ranges::equal(own.of(port, i), serial.of(port, i + 3),
                                  [](float a, float b) { return std::abs(a - b) < 1e-5; }),
               "the ", port, " differ in step ", step);
      }
    }
  }
  expect(ended > 0, "no episode ended");
}

/// Plays one game to its end, which takes about 800 steps, and compares its frames with the oracle.
void check_pixels(const Subject& subject, Index side) {
  const Runner runner = subject.runner();
  Games state(runner, "pong", 2);
  Games pixels(runner, "pong", 2, {{"observation", "pixels"}, {"screen-size", side}});
  using States = std::deque<std::vector<float>>;
  const auto seen = [&](const char* port) {
    return std::vector(state.of(port, 1).begin(), state.of(port, 1).end());
  };
  const auto compare = [&](const States& states, const char* port) {
    const std::uint8_t* shade = pixels.of<std::uint8_t>(port, 1).data();
    for (const std::vector<float>& one : states) {
      for (const double expected : oracle::pong_frame(one, side)) {
        if (std::abs(*shade++ - expected) > 1.001)
          throw Error(concat("a pixel of the ", port, " should be ", expected));
      }
    }
  };
  States last(4, seen("observations"));
  Random random(2);
  for (int step = 0; !state.has_ended(1); ++step) {
    if (step % 29 == 0) compare(last, "observations");
    state.actions[1] = pixels.actions[1] = random.between(0, 2);
    state.step();
    pixels.step();
    last.pop_front();
    last.push_back(seen(state.has_ended(1) ? "final-observations" : "observations"));
  }
  compare(last, "final-observations");
  compare(States(4, seen("observations")), "observations");
}

void check_pole_motion(const Subject& subject) {
  constexpr Index count = 70;
  Games games(subject.runner(), "cartpole", count);
  Random random(3);
  for (int step = 0; step < 30; ++step) {
    std::vector<std::array<double, 4>> expected(count);
    for (Index i = 0; i < count; ++i) {
      games.actions[i] = random.between(0, 1);
      expected[i] = oracle::cartpole_step(games.of("observations", i), games.actions[i]);
    }
    games.step();
    for (Index i = 0; i < count; ++i) {
      const auto found = games.of(games.has_ended(i) ? "final-observations" : "observations", i);
      for (int k = 0; k < 4; ++k) {
        expect(std::abs(found[k] - expected[i][k]) < 1e-5, "in step ", step, ", element ", k,
               " of an observation is ", found[k], ", not ", expected[i][k]);
      }
    }
  }
}

/// A pole that is kept up is truncated, and one that is not falls.
void check_endings(const Subject& subject) {
  Games games(subject.runner(), "cartpole", 2);
  int falls = 0;
  for (int step = 1; step <= 500; ++step) {
    const auto seen = games.of("observations", 0);
    games.actions[0] = 0.1 * seen[0] + 0.3 * seen[1] + 4 * seen[2] + seen[3] > 0 ? 1 : 0;
    games.step();
    expect(!games.has("terminated", 0) && games.has("truncated", 0) == (step == 500),
           "the balanced pole's flags are wrong in step ", step);
    if (!games.has("terminated", 1)) continue;
    ++falls;
    expect(games.of("final-observations", 1)[2] > 0.2094 &&
               std::abs(games.of("observations", 1)[2]) <= 0.05,
           "a fall's last observation, or the next episode's first, is wrong");
  }
  expect(falls > 45 && falls < 63, "a pole that is pushed one way fell ", falls,
         " times, and not every 8 to 11 steps");
}

const Registration environment_cases({
    {"pong", "agrees with serial",
     [](const Subject& subject) { check_against_serial(subject, "pong", 9, 1200); }},
    {"pong", "84x84 pixels show the state",
     [](const Subject& subject) { check_pixels(subject, 84); }},
    {"pong", "42x42 pixels show the state",
     [](const Subject& subject) { check_pixels(subject, 42); }},
    {"cartpole", "agrees with serial",
     [](const Subject& subject) { check_against_serial(subject, "cartpole", 300, 30); }},
    {"cartpole", "follows the equations of motion", check_pole_motion},
    {"cartpole", "termination and truncation", check_endings},
});

}  // namespace
}  // namespace weft::conformance
