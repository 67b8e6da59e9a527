// Pins Pong's difficulty, so that no change makes the game easier unnoticed.
#include <numeric>
#include <set>

#include "environments/checks/games.hpp"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

using Strategy = std::function<int(std::span<const float> state)>;

/// The score of each environment's first game.
std::vector<double> pong_scores(Index count, const Strategy& strategy) {
  Games games({}, "pong", count);
  std::vector<double> scores(count);
  std::vector<bool> is_over(count);
  while (std::ranges::count(is_over, false) > 0) {
    const float* states = games.of("observations", 0).data();
    for (Index i = 0; i < count; ++i) games.actions[i] = strategy({states + 8 * i, 8});
    games.step();
    const float* rewards = games.of("rewards", 0).data();
    const std::uint8_t* terminated = games.of<std::uint8_t>("terminated", 0).data();
    for (Index i = 0; i < count; ++i) {
      scores[i] += is_over[i] ? 0 : rewards[i];
      is_over[i] = is_over[i] || terminated[i] != 0;
    }
  }
  return scores;
}

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// Goes to where the ball will cross its line, and allows for the paddle's glide.
int intercept(std::span<const float> state) {
  const double y = 80 * state[1];
  const double frames = state[2] > 0 ? (59 - 80 * state[0]) / (2 * state[2]) : 0;
  const double unfolded = std::remainder(y + 2 * state[3] * frames, 4 * 78);
  const double crossing =
      std::abs(unfolded) > 78 ? std::copysign(156, unfolded) - unfolded : unfolded;
  const double miss = (state[2] > 0 ? crossing : 0) - (80 * state[4] + 3 * 5.5 * state[5]);
  return std::abs(miss) < 9 ? 0 : miss < 0 ? 1 : 2;
}

}  // namespace

TEST_SUITE_BEGIN("pong");

TEST_CASE("random play scores -20 or worse at Pong") {
  Random random(1);
  CHECK(mean_of(pong_scores(300, [&](auto) { return random.between(0, 2); })) <= -20);
}

TEST_CASE("any constant action loses every game of Pong") {
  for (const int action : {0, 1, 2})
    CHECK(std::ranges::max(pong_scores(30, [&](auto) { return action; })) <= -10);
}

TEST_CASE("a scripted player wins at Pong") {
  const std::vector<double> scores = pong_scores(10, intercept);
  CHECK(std::ranges::min(scores) > 0);
  CHECK(std::ranges::max(scores) <= 21);
}

TEST_CASE("Pong's serves differ, and its ball and paddles keep to Atari's speeds") {
  Games games({}, "pong", 20);
  for (int step = 0; step < 16; ++step) {
    CHECK(games.of("observations", 0)[2] == 0);  // The ball is hidden.
    games.step();
  }
  std::set<std::vector<float>> serves;
  for (Index i = 0; i < 20; ++i)
    serves.emplace(games.of("observations", i).begin(), games.of("observations", i).end());
  CHECK(serves.size() > 15);

  std::array<double, 8> fastest{};  // In pixels for each frame.
  for (int step = 0; step < 2000; ++step) {
    const std::vector before(games.of("observations", 0).begin(),
                             games.of("observations", 0).end());
    games.actions[0] = intercept(before);
    games.step();
    const auto after = games.of("observations", 0);
    for (std::size_t i = 0; i < 8 && before[7] == 0 && after[7] == 0; ++i)
      fastest[i] = std::max(fastest[i], 20.0 * std::abs(after[i] - before[i]));
  }
  CHECK(fastest[0] == doctest::Approx(2));
  CHECK(fastest[1] == doctest::Approx(2));
  CHECK(fastest[4] == doctest::Approx(5.25).epsilon(0.04));
  CHECK(fastest[6] == doctest::Approx(1.75));
}

TEST_CASE("an environment refuses actions that it does not have") {
  Games games({}, "pong", 2);
  games.actions[1] = 3;
  CHECK(message_of<InputError>([&] { games.step(); }) == Containing{"from 0 to 2, not 3"});
}
