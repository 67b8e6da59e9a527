// The kernels that step a batch of games. Each is called with the index of a game.
#pragma once

#include <weft/sdk/environment.hpp>
#include <weft/sdk/random.hpp>

#include <environments/pong/game.hpp>

namespace weft::environments::pong {

/// A structure of arrays: one row for each member of Game, and one column for each game.
struct Games {
  int* members = nullptr;
  Index count = 0;

  [[nodiscard]] WEFT_KERNEL Game load(Index i) const {
    Game game{};
    game.for_each_member([&](int& member, int number) { member = members[number * count + i]; });
    return game;
  }
  WEFT_KERNEL void store(Game game, Index i) const {
    game.for_each_member([&](int member, int number) { members[number * count + i] = member; });
  }
};

struct SeedGames {
  std::uint64_t* seeds;
  std::uint64_t seed;
  Index first;

  WEFT_KERNEL void operator()(Index i) const { seeds[i] = random_bits(seed, first + i); }
};

/// What the kernels of one step share.
struct Step {
  Batch batch;
  Games games;
  const std::uint64_t* seeds;
  Index step;

  /// A game is reset when it has ended, and every game is reset in step 0.
  [[nodiscard]] WEFT_KERNEL bool needs_reset(Index i) const {
    return step == 0 || batch.terminated[i] != 0 || batch.truncated[i] != 0;
  }

  [[nodiscard]] WEFT_KERNEL Game reset(Index i) const {
    const Game game = Game::initial(static_cast<int>(random_bits(seeds[i], 2 * step + 1) >> 48U));
    games.store(game, i);
    return game;
  }
};

/// Plays the action for four frames. The kernel that observes a game resets it if it has ended.
struct Play : Step {
  WEFT_KERNEL void operator()(Index i) const {
    const int action = static_cast<const std::int32_t*>(batch.actions)[i];
    const auto random = static_cast<int>(random_bits(seeds[i], 2 * step) >> 48U);
    Game game = games.load(i);
    int reward = 0;
    WEFT_UNROLL
    for (int frame = 0; frame < frame_skip; ++frame) reward += game.play_frame(action, random);
    games.store(game, i);
    batch.rewards[i] = static_cast<float>(reward);
    batch.terminated[i] = greater(game.player_score, game.opponent_score) == winning_score ? 1 : 0;
    batch.truncated[i] = game.frames >= max_frames ? 1 : 0;
  }
};

struct ObserveState : Step {
  WEFT_KERNEL void operator()(Index i) const {
    Game game = games.load(i);
    if (needs_reset(i)) {
      game.observe(static_cast<float*>(batch.final_observations) + state_size * i);
      game = reset(i);
    }
    game.observe(static_cast<float*>(batch.observations) + state_size * i);
  }
};

struct PlayAndObserve : Step {
  WEFT_KERNEL void operator()(Index i) const {
    Play{*this}(i);
    ObserveState{*this}(i);
  }
};

}  // namespace weft::environments::pong
