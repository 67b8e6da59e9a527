// One game on one console, frame by frame, as ALE's interface runs it: loading, resetting, acting.
#pragma once

#include <environments/atari/batch/mersenne_twister.hpp>
#include <environments/atari/games/rules.hpp>
#include <environments/atari/screen/screen.hpp>

namespace weft::atari {

/// What is held during a frame.
struct Input {
  Byte keys = 0;
  int turn = Controls::full_turn;
};

/// What a console does in its next step. A state that is all zeros is loaded.
enum class Next : Byte { load, reset, play };

/// All that a console and its game remember, but for their pictures and their random numbers.
struct State {
  Console console;
  Tally tally;
  Input held;              ///< The last input that got past sticky actions.
  int episode_frames = 0;  ///< As ALE counts them: with the setup, and the no-ops.
  int played_frames = 0;   ///< Without those.
  int idle_frames = 0;     ///< Since the last FIRE or reward. A saved state does not hold them.
  std::int64_t total_frames = 0;
  int unfinished_frames = 0;  ///< How many frames in a row have run out of instructions.
  Byte shown = 0;             ///< The picture that the last frame belongs to.
  Next next = Next::load;

  [[nodiscard]] WEFT_KERNEL int lives() const { return tally.is_over ? 0 : tally.lives; }
};

struct Generators {
  MersenneTwister power_on;  ///< Fills the RAM, and sets the timer. Its seed is always the same.
  MersenneTwister sticky, start;

  WEFT_KERNEL void seed(std::uint32_t seed) {
    power_on.seed(4'753'849);
    sticky.seed(seed);
    start.seed(seed);
  }
};

/// `Cpu` has run_frame(Console&).
template <class Cpu>
struct Gameplay {
  /// A frame never ends if this many in a row run out of instructions.
  static constexpr int most_unfinished_frames = 30;

  const Cpu& cpu;
  const Rom& rom;
  const Rules& rules;
  std::uint64_t stickiness;  ///< The chance that the last input stays, in units of 2^-32.
  State& state;
  Generators& generators;
  Screen& screen;

  /// Switches the console on, and runs the game's first reset. ALE first runs a second of frames to
  /// tell PAL from NTSC, and some games keep what those leave in the RAM.
  WEFT_KERNEL void load() {
    state = {};
    Console& console = state.console;
    console.controls.controller = rules.controller;
    console.tia.allows_hmove_blank = rules.allows_hmove_blank;
    console.riot.swchb = rules.power_on_switches;
    fill_randomly(console.ram);
    generators.power_on.draw();
    reset_console();
    WEFT_ROLLED
    for (int frame = 0; frame < 60; ++frame) run_frame();
    reset_console();
    reset();
  }

  WEFT_KERNEL void reset() {
    state.console.controls.resistance = Controls::centred;
    reset_console();
    state.played_frames = state.episode_frames = state.idle_frames = 0;
    press_reset_keys();
    state.tally = {.old_ram = state.console.ram};
    score_frame();
    state.tally.lives = rules.start_lives;
    state.tally.is_over = false;
  }

  /// Runs a frame, and returns its reward. A game that is over stands still.
  WEFT_KERNEL int act(Input input) {
    const Input held = after_sticking(input);
    count_frame();
    if (state.tally.is_over) return 0;
    state.tally.old_ram = state.console.ram;
    press(held);
    return score_frame();
  }

  /// Lets the game run on for that many frames, so that episodes differ.
  WEFT_KERNEL void wait_at_start(int frames, bool fires) {
    if (fires && rules.has_fire) {
      act({fire});
      --frames;
    }
    WEFT_ROLLED
    for (; frames > 0; --frames) act({});
  }

 private:
  /// ALE counts some of these frames as the episode's. If sticky actions make a menu miss a press
  /// of DOWN, it presses again.
  WEFT_KERNEL void press_reset_keys() {
    constexpr int most_frames = 100'000;
    Byte cursor = 0, previous = 0;
    for (int frame = 0; frame < rules.reset_frames; ++frame) {
      const Byte keys = rules.reset_keys[frame];
      const Input input{static_cast<Byte>(keys % Rules::sticky)};
      const Byte& cursor_now = state.console.ram[rules.menu_cursor % ram_size];
      if (keys == (Rules::sticky | down)) cursor = cursor_now;
      if (keys == reset_switch) state.held = {};
      if (keys >= Rules::sticky || (keys == 0 && previous == select_switch)) count_frame();
      press(keys >= Rules::sticky ? after_sticking(input) : input);
      if (previous == (Rules::sticky | down) && cursor_now == cursor &&
          state.episode_frames < most_frames)
        frame -= 2;
      previous = keys;
    }
  }

  WEFT_KERNEL void count_frame() {
    ++state.episode_frames;
    ++state.total_frames;
  }

  WEFT_KERNEL void fill_randomly(Ram& ram) {
    WEFT_ROLLED
    for (Byte& byte : ram) byte = static_cast<Byte>(generators.power_on.draw());
  }

  [[gnu::noinline]] WEFT_KERNEL void reset_console() {
    state.console.reset(rom, 25 + generators.power_on.draw() % 75);
    if (rom.has_ram) fill_randomly(state.console.cartridge.ram);
    state.unfinished_frames = 0;
    screen.clear();
  }

  /// ALE draws a second number for the second player.
  WEFT_KERNEL Input after_sticking(Input input) {
    if (stickiness == 0) return state.held = input;
    if (generators.sticky.draw() >= stickiness) state.held = input;
    generators.sticky.draw();
    return state.held;
  }

  WEFT_KERNEL void press(Input input) {
    state.console.controls.hold(input.keys, input.turn, state.console.riot);
    run_frame();
  }

  [[gnu::noinline]] WEFT_KERNEL void run_frame() {
    Console& console = state.console;
    if (console.fault != Fault::none) return;
    if (console.has_frame_ended) {
      console.begin_frame(rules.first_line);
      state.shown ^= 1U;
    }
    console.instructions_left = Console::most_instructions;
    screen.begin_log(console.tia);
    cpu.run_frame(console);
    console.tia.catch_up();
    screen.end_log(console.tia, state.shown);
    state.unfinished_frames = console.has_frame_ended ? 0 : state.unfinished_frames + 1;
    if (state.unfinished_frames >= most_unfinished_frames) console.fault = Fault::endless_frame;
  }

  WEFT_KERNEL int score_frame() {
    const Ram& ram = state.console.ram;
    Tally& tally = state.tally;
    const int score = rules.score.evaluate(ram, tally);
    tally.score_change = score - tally.score;
    tally.score = score;
    tally.is_over = rules.over.evaluate(ram, tally) != 0;
    const int reward = rules.reward.evaluate(ram, tally);
    tally.lives = rules.lives.evaluate(ram, tally);
    return reward;
  }
};

}  // namespace weft::atari
