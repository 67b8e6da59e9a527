// The environment `pong`. game.hpp has its rules.
#pragma once

#include <weft/sdk/flat.hpp>
#include <weft/sdk/operations.hpp>

#include <environments/pong/pixels.hpp>

namespace weft::environments::pong {

enum class Observation : std::uint8_t { state, pixels };

struct PongArguments : EnvironmentArguments {
  Observation observation = Observation::state;
  Index screen_size = 84;

  static void describe(Schema<PongArguments>& schema);
};

template <Executor Ex>
class Pong final : public Environment {
 public:
  using Arguments = PongArguments;

  Pong(Arguments& arguments, Context& context, Ex& ex)
      : Environment(arguments, context, ex),
        ex_(ex),
        side_(arguments.observation == Observation::pixels ? arguments.screen_size : 0) {
    if (arguments.screen_size != 84 && arguments.screen_size != 42)
      throw InputError(concat("the screen-size must be 84 or 42, not ", arguments.screen_size));
  }

 private:
  Spaces spaces() override {
    // A miss is punished within 4 steps, and a winning shot is rewarded after 15 to 35. With a
    // higher discount, a player takes risks to win points faster, and ends with a worse score.
    constexpr double discount = 0.9;
    const auto shape = side_ > 0 ? std::vector<Index>{stacked_frames, side_, side_}
                                 : std::vector<Index>{state_size};
    return {
        .observation = shape, .has_pixels = side_ > 0, .choices = choices, .discount = discount};
  }

  [[nodiscard]] double step_seconds() const override { return frame_skip / 60.0; }

  void allocate_state(BufferSet& buffers, Index count) override {
    seeds_ = buffers.add<std::uint64_t>(count);
    games_ = {buffers.add<int>(Game::member_count, count), count};
    if (side_ > 0) scenes_ = buffers.add<StackedScenes>(count);
  }

  void reset(const Batch& batch) override {
    for_each_index(ex_, batch.count, SeedGames{seeds_, seed(), first()});
    observe({batch, games_, seeds_, 0});
  }

  void advance(const Batch& batch) override {
    const Step current{batch, games_, seeds_, steps()};
    if (pauses_after_end()) {
      for_each_index(ex_, batch.count, PausingAfterEnd<Play>{{current}}, 4);
    } else {
      for_each_index(ex_, batch.count, Play{current}, 4);
    }
    observe(current);  // A new game that has not moved shows the same again.
  }

  bool roll_out(const Batch& batch, const weft_rollout& rollout) override {
    return try_roll_out(ex_, rollout, PlayAndObserve{{batch, games_, seeds_, steps()}});
  }

  void observe(const Step& current) {
    const Index count = games_.count;
    if (side_ == 0) for_each_index(ex_, count, ObserveState{current}, 4);
    if (side_ == 42) for_each_index(ex_, count, ObservePixels<42>{current, scenes_}, 64);
    if (side_ == 84) for_each_index(ex_, count, ObservePixels<84>{current, scenes_}, 64);
  }

  Tensor draw() override {
    std::array<int, Game::member_count> members{};
    std::array<Transfer, Game::member_count> transfers{};
    for (Index i = 0; i < Game::member_count; ++i)
      transfers[i] = {&members[i], games_.members + i * games_.count, sizeof(int)};
    download_all(ex_, transfers);
    draw_picture(canvas_, Games{members.data(), 1}.load(0));
    return canvas_.tensor();
  }

  Ex& ex_;
  Index side_;  // The side of a frame in pixels, or 0 if the observation is the state.
  std::uint64_t* seeds_ = nullptr;
  Games games_;
  StackedScenes* scenes_ = nullptr;
  Canvas canvas_;
};

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  operations.template add<Pong>("pong", "An environment: a game like Atari's Pong");
}

}  // namespace weft::environments::pong
