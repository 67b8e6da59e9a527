#include <environments/canvas.hpp>
#include <ppo/operations.hpp>

namespace weft::ppo {
namespace pong {
namespace {

void draw_score(Canvas& canvas, int score, Index right, Colour colour) {
  // Each in five rows of three bits, which is an octal digit for each row.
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

/// The whole screen, with the scores above the field.
void draw_screen(Canvas& canvas, const Game& game) {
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

class Pong final : public Environment {
 public:
  enum class Observation : std::uint8_t { state, pixels };

  struct Arguments : EnvironmentArguments {
    Observation observation = Observation::state;
    Index screen_size = 84;

    static void describe(Schema<Arguments>& schema) {
      EnvironmentArguments::describe(schema);
      schema
          .option("observation", &Arguments::observation,
                  "eight numbers, or the last four frames in grey")
          .choices({"state", "pixels"});
      schema.option("screen-size", &Arguments::screen_size, "a frame's side: 84 or 42");
    }
  };

  Pong(Arguments& arguments, Context& context, Engine& engine)
      : Environment(arguments, context, engine),
        engine_(engine),
        side_(arguments.observation == Observation::pixels ? arguments.screen_size : 0) {
    if (arguments.screen_size != 84 && arguments.screen_size != 42)
      throw InputError(concat("the screen-size must be 84 or 42, not ", arguments.screen_size));
  }

 private:
  Spaces spaces() override {
    // A miss shows within 4 steps, and a winning shot after 15 to 35. With a longer view a player
    // wins points faster by taking risks, and so ends its games with a worse score.
    constexpr double discount = 0.95;
    const auto shape = side_ > 0 ? std::vector<Index>{stacked_frames, side_, side_}
                                 : std::vector<Index>{state_size};
    return {
        .observation = shape, .has_pixels = side_ > 0, .choices = choices, .discount = discount};
  }

  [[nodiscard]] double step_seconds() const override { return frame_skip / 60.0; }

  // reset() has a second copy of the seeds, and draw() one of the games.
  [[nodiscard]] Index state_bytes() const override {
    return 2 * Index{sizeof(std::uint64_t) + Game::field_count * sizeof(int)} +
           (side_ > 0 ? Index{sizeof(Shown)} : 0);
  }

  void reset(const Batch& batch) override {
    std::vector<std::uint64_t> seeds(batch.count);
    for (Index i = 0; i < batch.count; ++i) seeds[i] = random_bits(seed(), first() + i);
    seeds_ = engine_.put(seeds);
    members_ = engine_.zeros<int>(Game::field_count * batch.count);
    if (side_ > 0) shown_ = engine_.zeros<Shown>(batch.count);
    advance(batch);
  }

  void advance(const Batch& batch) override {
    const Play play{batch, {members_.data(), batch.count}, seeds_.data(), steps()};
    if (steps() > 0) engine_.for_each_flat(batch.count, play, 4);
    if (side_ == 0) engine_.for_each_flat(batch.count, ShowState{{play}}, 4);
    if (side_ == 42) engine_.for_each_flat(batch.count, ShowPixels<42>{{play}, shown_.data()}, 64);
    if (side_ == 84) engine_.for_each_flat(batch.count, ShowPixels<84>{{play}, shown_.data()}, 64);
  }

  Tensor draw() override {
    std::vector<int> members = engine_.get(members_);
    draw_screen(canvas_, Games{members.data(), seeds_.size()}.load(0));
    return canvas_.tensor();
  }

  Engine& engine_;
  Index side_;  // 0 for the state.
  Buffer<std::uint64_t> seeds_;
  Buffer<int> members_;
  Buffer<Shown> shown_;
  Canvas canvas_;
};

}  // namespace
}  // namespace pong

void add_pong(Operations<Engine> operations) {
  operations.add<pong::Pong>("pong", "An environment: a game like Atari's Pong");
}

}  // namespace weft::ppo
