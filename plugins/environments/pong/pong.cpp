// Pong's host code: its options and its picture.
#include <environments/pong/pong.hpp>

namespace weft::environments::pong {
namespace {

void draw_score(Canvas& canvas, int score, Index right, Colour colour) {
  // A glyph has five rows of three dots, and each row is one octal digit.
  constexpr std::array glyphs{075557, 022222, 071747, 071717, 055711,
                              074717, 074757, 071111, 075757, 075717};
  constexpr Index dot = 4;
  do {
    for (Index bit = 0; bit < 15; ++bit) {
      if ((glyphs[score % 10] >> bit & 1) == 0) continue;
      canvas.fill(Interval{-dot, 0}.shifted(right - bit % 3 * dot),
                  Interval{-dot, 0}.shifted(22 - bit / 3 * dot), colour);
    }
    right -= 4 * dot;
    score /= 10;
  } while (score > 0);
}

}  // namespace

void PongArguments::describe(Schema<PongArguments>& schema) {
  EnvironmentArguments::describe(schema);
  declare_autoreset(schema);
  schema
      .option("observation", &PongArguments::observation,
              "eight numbers, or the last four frames in grey")
      .choices({"state", "pixels"});
  schema.option("screen-size", &PongArguments::screen_size, "a frame's side: 84 or 42");
}

void draw_picture(Canvas& canvas, const Game& game) {
  constexpr Index width = field / pixel, top = 34, height = 210;
  constexpr Colour white{236, 236, 236}, orange{230, 159, 0}, blue{86, 180, 233};
  const auto sprite = [&](int x, int y, int across, int down, Colour colour) {
    canvas.fill({x / pixel, (x + across) / pixel},
                Interval{0, down / pixel}.shifted(top + floor_div(y, pixel)), colour);
  };
  canvas.clear(width, height, {20, 28, 44});
  sprite(opponent_x, game.opponent_y, paddle_width, paddle_height, orange);
  sprite(player_x, game.player_y, paddle_width, paddle_height, blue);
  if (game.wait == 0) sprite(game.ball_x, game.ball_y, ball_width, ball_height, white);
  canvas.fill({0, width}, {top - 10, top}, white);
  canvas.fill({0, width}, {top + width, height}, white);
  draw_score(canvas, game.opponent_score, 48, orange);
  draw_score(canvas, game.player_score, 128, blue);
}

}  // namespace weft::environments::pong
