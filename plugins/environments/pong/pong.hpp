// The rules of a game like Atari's Pong. They are in integers and have no branches, so that games
// run side by side in a vector, and alike on all hardware.
#pragma once

#include <weft/sdk/environment.hpp>
#include <weft/sdk/random.hpp>

#include <ppo/flat.hpp>

namespace weft::ppo::pong {

// Lengths are in 64ths of a pixel, and speeds in those for each frame. y runs down the field, and a
// thing's place is that of its top left corner.
inline constexpr int pixel = 64;
inline constexpr int field = 160 * pixel;
inline constexpr int paddle_width = 4 * pixel, paddle_height = 16 * pixel;
inline constexpr int ball_width = 2 * pixel, ball_height = 4 * pixel;
inline constexpr int opponent_x = 16 * pixel, player_x = 140 * pixel;
inline constexpr int overhang = 10 * pixel;  // How far a paddle can slide out of the field.
inline constexpr int opponent_speed = 7 * pixel / 4, player_speed = 11 * pixel / 2;
inline constexpr int slow_hits =
    4;  // In a rally, before the ball's speed across the field doubles.
inline constexpr int serve_frames = 64, frame_skip = 4, most_frames = 108'000;
inline constexpr int winning_score = 21;

inline constexpr int choices = 3;  // Stay, up, down.
inline constexpr int state_size = 8;

/// What can be seen. A ball that is not in play is at x = -1.
struct Scene {
  int ball_x, ball_y, player_y, opponent_y;
};

WEFT_KERNEL constexpr int clamped(int value, int least, int most) {
  return lesser(greater(value, least), most);
}

/// A bool in every bit of an int. GCC vectorises these more readily than it does ?: on many values.
WEFT_KERNEL constexpr int when(bool condition) { return -static_cast<int>(condition); }
WEFT_KERNEL constexpr int pick(int mask, int yes, int no) { return (mask & yes) | (~mask & no); }

struct Game {
  int ball_x, ball_y, ball_vx, ball_vy;
  int player_y, player_vy, opponent_y;
  int aim;   ///< Where on its paddle the opponent means to take the ball.
  int wait;  ///< Frames until the serve.
  int hits;  ///< In this rally.
  int player_score, opponent_score, frames;

  static constexpr int field_count = 13;

  /// Calls visit(member, its number) on each.
  template <class Visitor>
  WEFT_KERNEL void for_each_field(const Visitor& visit) {
    int number = 0;
    const auto each = [&](auto&... members) { (visit(members, number++), ...); };
    each(ball_x, ball_y, ball_vx, ball_vy, player_y, player_vy, opponent_y, aim, wait, hits,
         player_score, opponent_score, frames);
  }

  /// From the middle, at a random height and slope. `direction` is 1 towards the player, or -1.
  WEFT_KERNEL void serve(int now, int direction, int random) {
    ball_x = pick(now, (field - ball_width) / 2, ball_x);
    ball_y = pick(now, (field - ball_height) / 2 + ((random >> 1 & 63) - 32) * pixel, ball_y);
    ball_vx = pick(now, direction * pixel, ball_vx);
    ball_vy = pick(now, (2 * (random & 1) - 1) * pixel, ball_vy);
    wait = pick(now, serve_frames, wait);
    hits &= ~now;
  }

  WEFT_KERNEL static Game fresh(int random) {
    Game game{};
    game.player_y = game.opponent_y = (field - paddle_height) / 2;
    game.serve(when(true), 2 * (random >> 7 & 1) - 1, random);
    return game;
  }

  /// Of the ball's centre below a paddle's.
  [[nodiscard]] WEFT_KERNEL int offset_from(int paddle_y) const {
    return ball_y + ball_height / 2 - paddle_y - paddle_height / 2;
  }

  WEFT_KERNEL void move_paddles(int action) {
    const int wanted = (when(action == 2) & player_speed) - (when(action == 1) & player_speed);
    const int lowest = field - paddle_height + overhang;
    player_vy = (3 * player_vy + wanted) / 4;
    player_y = clamped(player_y + player_vy, -overhang, lowest);
    opponent_y +=
        when(wait == 0) & clamped(offset_from(opponent_y) - aim, -opponent_speed, opponent_speed);
  }

  WEFT_KERNEL void move_ball() {
    constexpr int lowest = field - ball_height;
    ball_x += when(wait == 0) & ball_vx;
    ball_y += when(wait == 0) & ball_vy;
    ball_vy = pick(when(ball_y < 0) | when(ball_y > lowest), -ball_vy, ball_vy);
    ball_y = lowest - magnitude(lowest - magnitude(ball_y));
    wait = greater(wait - 1, 0);
  }

  /// A paddle's face returns the ball at 1 pixel a frame up or down, and its corners at 2, which is
  /// more than the opponent can follow. Its aim changes at each hit, or a rally could go on for
  /// ever.
  WEFT_KERNEL void return_ball(int random) {
    constexpr int reach = (paddle_height + ball_height) / 2;
    constexpr int corner = (paddle_height - ball_height) / 2;  // Beyond it, the ball overhangs.
    const int is_coming = when(ball_vx > 0);
    const int depth =
        pick(is_coming, ball_x + ball_width - player_x, opponent_x + paddle_width - ball_x);
    const int offset = offset_from(pick(is_coming, player_y, opponent_y));
    const int is_hit =
        when(depth > 0) & when(depth <= magnitude(ball_vx)) & when(magnitude(offset) < reach);
    hits -= is_hit;
    aim = pick(is_hit, (2 * (random >> 8 & 15) - 15) * pixel / 2, aim);
    const int across = pick(when(hits > slow_hits), 2 * pixel, pixel);
    const int along = pick(when(magnitude(offset) > corner), 2 * pixel, pixel);
    const int goes_down = when(pick(when(offset == 0), ball_vy, offset) > 0);
    ball_vx = pick(is_hit, pick(is_coming, -across, across), ball_vx);
    ball_vy = pick(is_hit, pick(goes_down, along, -along), ball_vy);
  }

  /// Returns the reward. The next serve goes to whoever lost the point.
  WEFT_KERNEL int play_frame(int action, int random) {
    move_paddles(action);
    move_ball();
    return_ball(random);
    const int won = when(ball_x < 0);
    const int lost = when(ball_x > field - ball_width);
    player_score -= won;
    opponent_score -= lost;
    serve(won | lost, won - lost, random);
    ++frames;
    return lost - won;
  }

  [[nodiscard]] WEFT_KERNEL Scene scene() const {
    return {ball_x | when(wait > 0), ball_y, player_y, opponent_y};
  }

  /// Each from about -1 to 1. A ball that is not in play shows as zeros.
  WEFT_KERNEL void observe(float* to) const {
    const int shown = when(wait == 0);
    const auto place = [](int offset) { return static_cast<float>(offset) * (2.0F / field); };
    const auto speed = [](int value) { return static_cast<float>(value) * (0.5F / pixel); };
    to[0] = place(shown & (ball_x + ball_width / 2 - field / 2));
    to[1] = place(shown & (ball_y + ball_height / 2 - field / 2));
    to[2] = speed(shown & ball_vx);
    to[3] = speed(shown & ball_vy);
    to[4] = place(player_y + paddle_height / 2 - field / 2);
    to[5] = static_cast<float>(player_vy) * (1.0F / player_speed);
    to[6] = place(opponent_y + paddle_height / 2 - field / 2);
    to[7] = static_cast<float>(wait) * (1.0F / serve_frames);
  }
};

/// Games, with a row for each member.
struct Games {
  int* members;
  Index count;

  [[nodiscard]] WEFT_KERNEL Game load(Index i) const {
    Game game{};
    game.for_each_field([&](int& member, int number) { member = members[number * count + i]; });
    return game;
  }
  WEFT_KERNEL void store(Game game, Index i) const {
    game.for_each_field([&](int member, int number) { members[number * count + i] = member; });
  }
};

/// Flat. Plays an action for four frames, and leaves a game that ends as it is.
struct Play {
  Batch batch;
  Games games;
  const std::uint64_t* seeds;
  Index step;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const Index i = flat(x, y);
    const int action = static_cast<const std::int32_t*>(batch.actions)[i];
    const auto random = static_cast<int>(random_bits(seeds[i], 2 * step) >> 48U);
    Game game = games.load(i);
    int reward = 0;
    WEFT_UNROLL
    for (int frame = 0; frame < frame_skip; ++frame) reward += game.play_frame(action, random);
    games.store(game, i);
    batch.rewards[i] = static_cast<float>(reward);
    batch.terminated[i] = greater(game.player_score, game.opponent_score) == winning_score ? 1 : 0;
    batch.truncated[i] = game.frames >= most_frames ? 1 : 0;
  }
};

/// Begins a game where one has ended, and in step 0 everywhere.
struct Restart : Play {
  [[nodiscard]] WEFT_KERNEL bool is_due(Index i) const {
    return step == 0 || batch.terminated[i] != 0 || batch.truncated[i] != 0;
  }

  [[nodiscard]] WEFT_KERNEL Game restart(Index i) const {
    const Game game = Game::fresh(static_cast<int>(random_bits(seeds[i], 2 * step + 1) >> 48U));
    games.store(game, i);
    return game;
  }
};

/// Flat.
struct ShowState : Restart {
  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const Index i = flat(x, y);
    Game game = games.load(i);
    if (is_due(i)) {
      game.observe(static_cast<float*>(batch.final_observations) + state_size * i);
      game = restart(i);
    }
    game.observe(static_cast<float*>(batch.observations) + state_size * i);
  }
};

}  // namespace weft::ppo::pong
