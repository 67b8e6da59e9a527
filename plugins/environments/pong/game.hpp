// The rules of a game like Atari's Pong. They use only integers and have no branches, so games
// run side by side in a vector, and give the same results on all hardware.
#pragma once

#include <environments/canvas.hpp>

namespace weft::environments::pong {

// Lengths are in 64ths of a pixel, and speeds in 64ths of a pixel per frame. y runs down the field.
// The position of a paddle or the ball is that of its top left corner.
inline constexpr int pixel = 64;
inline constexpr int field = 160 * pixel;
inline constexpr int paddle_width = 4 * pixel, paddle_height = 16 * pixel;
inline constexpr int ball_width = 2 * pixel, ball_height = 4 * pixel;
inline constexpr int opponent_x = 16 * pixel, player_x = 140 * pixel;
inline constexpr int overhang = 10 * pixel;  // How far a paddle can slide out of the field.
inline constexpr int opponent_speed = 7 * pixel / 4, player_speed = 11 * pixel / 2;
inline constexpr int slow_hits = 4;  // After this many hits in a rally, the ball's x speed doubles.
inline constexpr int serve_frames = 64, frame_skip = 4, max_frames = 108'000;
inline constexpr int winning_score = 21;

inline constexpr int choices = 3;  // Stay, up, down.
inline constexpr int state_size = 8;

/// The positions that a frame shows. A ball that is not in play is at x = -1.
struct Scene {
  int ball_x, ball_y, player_y, opponent_y;
};

WEFT_KERNEL constexpr int clamped(int value, int least, int most) {
  return lesser(greater(value, least), most);
}

/// A mask has all bits set for true, and none for false. GCC vectorises masks more readily than ?:.
WEFT_KERNEL constexpr int mask_of(bool condition) { return -static_cast<int>(condition); }
WEFT_KERNEL constexpr int blend(int mask, int yes, int no) { return (mask & yes) | (~mask & no); }

struct Game {
  int ball_x, ball_y, ball_vx, ball_vy;
  int player_y, player_vy, opponent_y;
  int aim;   ///< Where on its paddle the opponent means to take the ball.
  int wait;  ///< Frames until the serve.
  int hits;  ///< In this rally.
  int player_score, opponent_score, frames;

  static constexpr int member_count = 13;

  /// Calls visit(member, its number) for each member.
  template <class Visitor>
  WEFT_KERNEL void for_each_member(const Visitor& visit) {
    int number = 0;
    const auto each = [&](auto&... members) { (visit(members, number++), ...); };
    each(ball_x, ball_y, ball_vx, ball_vy, player_y, player_vy, opponent_y, aim, wait, hits,
         player_score, opponent_score, frames);
  }

  /// If the mask `now` is set, serves from the middle at a random height and slope. `direction` is
  /// 1 towards the player, and -1 towards the opponent.
  WEFT_KERNEL void serve(int now, int direction, int random) {
    ball_x = blend(now, (field - ball_width) / 2, ball_x);
    ball_y = blend(now, (field - ball_height) / 2 + ((random >> 1 & 63) - 32) * pixel, ball_y);
    ball_vx = blend(now, direction * pixel, ball_vx);
    ball_vy = blend(now, (2 * (random & 1) - 1) * pixel, ball_vy);
    wait = blend(now, serve_frames, wait);
    hits &= ~now;
  }

  WEFT_KERNEL static Game initial(int random) {
    Game game{};
    game.player_y = game.opponent_y = (field - paddle_height) / 2;
    game.serve(mask_of(true), 2 * (random >> 7 & 1) - 1, random);
    return game;
  }

  /// How far the ball's centre is below the paddle's centre.
  [[nodiscard]] WEFT_KERNEL int offset_from(int paddle_y) const {
    return ball_y + ball_height / 2 - paddle_y - paddle_height / 2;
  }

  WEFT_KERNEL void move_paddles(int action) {
    const int wanted =
        (mask_of(action == 2) & player_speed) - (mask_of(action == 1) & player_speed);
    const int lowest = field - paddle_height + overhang;
    player_vy = (3 * player_vy + wanted) / 4;
    player_y = clamped(player_y + player_vy, -overhang, lowest);
    opponent_y += mask_of(wait == 0) &
                  clamped(offset_from(opponent_y) - aim, -opponent_speed, opponent_speed);
  }

  WEFT_KERNEL void move_ball() {
    constexpr int lowest = field - ball_height;
    ball_x += mask_of(wait == 0) & ball_vx;
    ball_y += mask_of(wait == 0) & ball_vy;
    ball_vy = blend(mask_of(ball_y < 0) | mask_of(ball_y > lowest), -ball_vy, ball_vy);
    ball_y = lowest - magnitude(lowest - magnitude(ball_y));
    wait = greater(wait - 1, 0);
  }

  /// A paddle's face returns the ball at 1 pixel a frame up or down, and its corners at 2, which is
  /// more than the opponent can follow. The opponent's aim changes at each hit, so that no rally
  /// goes on for ever.
  WEFT_KERNEL void return_ball(int random) {
    constexpr int reach = (paddle_height + ball_height) / 2;
    constexpr int corner = (paddle_height - ball_height) / 2;  // Beyond it, the ball overhangs.
    const int is_coming = mask_of(ball_vx > 0);
    const int depth =
        blend(is_coming, ball_x + ball_width - player_x, opponent_x + paddle_width - ball_x);
    const int offset = offset_from(blend(is_coming, player_y, opponent_y));
    const int is_hit = mask_of(depth > 0) & mask_of(depth <= magnitude(ball_vx)) &
                       mask_of(magnitude(offset) < reach);
    hits -= is_hit;
    aim = blend(is_hit, (2 * (random >> 8 & 15) - 15) * pixel / 2, aim);
    const int across = blend(mask_of(hits > slow_hits), 2 * pixel, pixel);
    const int along = blend(mask_of(magnitude(offset) > corner), 2 * pixel, pixel);
    const int goes_down = mask_of(blend(mask_of(offset == 0), ball_vy, offset) > 0);
    ball_vx = blend(is_hit, blend(is_coming, -across, across), ball_vx);
    ball_vy = blend(is_hit, blend(goes_down, along, -along), ball_vy);
  }

  /// Returns the reward. The next serve goes to whoever lost the point.
  WEFT_KERNEL int play_frame(int action, int random) {
    move_paddles(action);
    move_ball();
    return_ball(random);
    const int won = mask_of(ball_x < 0);
    const int lost = mask_of(ball_x > field - ball_width);
    player_score -= won;
    opponent_score -= lost;
    serve(won | lost, won - lost, random);
    ++frames;
    return lost - won;
  }

  [[nodiscard]] WEFT_KERNEL Scene scene() const {
    return {ball_x | mask_of(wait > 0), ball_y, player_y, opponent_y};
  }

  /// Writes `state_size` numbers, each from about -1 to 1. A ball that is not in play shows as
  /// zeros.
  WEFT_KERNEL void observe(float* to) const {
    const int shown = mask_of(wait == 0);
    const auto position = [](int offset) { return static_cast<float>(offset) * (2.0F / field); };
    const auto speed = [](int value) { return static_cast<float>(value) * (0.5F / pixel); };
    to[0] = position(shown & (ball_x + ball_width / 2 - field / 2));
    to[1] = position(shown & (ball_y + ball_height / 2 - field / 2));
    to[2] = speed(shown & ball_vx);
    to[3] = speed(shown & ball_vy);
    to[4] = position(player_y + paddle_height / 2 - field / 2);
    to[5] = static_cast<float>(player_vy) * (1.0F / player_speed);
    to[6] = position(opponent_y + paddle_height / 2 - field / 2);
    to[7] = static_cast<float>(wait) * (1.0F / serve_frames);
  }
};

/// Draws the whole screen in colour, with the scores above the field.
void draw_picture(Canvas& canvas, const Game& game);

}  // namespace weft::environments::pong
