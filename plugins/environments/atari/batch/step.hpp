// A step of one console: it plays an action for a few frames, and then begins a new episode if one
// is due. Each of the two leaves an Update, which observe.hpp turns into pixels.
#pragma once

#include <environments/atari/batch/consoles.hpp>

namespace weft::atari {

template <class Cpu>
class ConsoleStep {
 public:
  /// `logs` are Screen::log_count logs, which must last until the update has been drawn.
  WEFT_KERNEL ConsoleStep(const Consoles& all, const Cpu& cpu, Index i, SpanLog* logs)
      : all_(all),
        i_(i),
        state_(all.states[i]),
        update_(all.updates[i]),
        logs_(logs),
        gameplay_{cpu,    all.rom,           *all.rules,    all.protocol.stickiness,
                  state_, all.generators[i], update_.screen} {}

  WEFT_KERNEL void play() {
    const Batch& batch = all_.batch;
    const Command command = all_.commands != nullptr ? all_.commands[i_] : Command::step;
    begin_update();
    update_.delays_reset = command == Command::wait;
    if (command == Command::wait) return;
    batch.rewards[i_] = 0;
    batch.terminated[i_] = batch.truncated[i_] = 0;
    if (command != Command::step) state_.next = command == Command::load ? Next::load : Next::reset;
    if (state_.next == Next::play) play_action();
  }

  WEFT_KERNEL void begin_episode() {
    const bool is_due = state_.next != Next::play && !update_.delays_reset;
    begin_update();
    if (!is_due) return;
    const bool loads = state_.next == Next::load;
    Generators& generators = gameplay_.generators;
    if (loads) generators.seed(all_.seeds != nullptr ? all_.seeds[i_] : all_.first_seed + i_);
    if (all_.start_count > 0) {
      copy_start_state(generators.start.draw_below(all_.start_count), loads);
    } else {
      const int most = all_.protocol.noop_max;
      if (loads) gameplay_.load();
      gameplay_.reset();
      gameplay_.wait_at_start(most > 0 ? generators.start.draw_below(most) : 0,
                              all_.protocol.fires_on_reset);
    }
    state_.next = Next::play;
    update_.is_first = true;
    finish_update(Pooling::last);
  }

 private:
  /// The action's keys, or FIRE if the game may be waiting for that.
  [[nodiscard]] WEFT_KERNEL Byte keys_to_hold() const {
    const Rules& rules = *all_.rules;
    const int action = static_cast<const std::int32_t*>(all_.batch.actions)[i_];
    const Byte keys = rules.action_keys[static_cast<unsigned>(action) % keys_of_actions.size()];
    const int patience = all_.protocol.fire_after;
    const bool is_stalled = patience > 0 && state_.idle_frames >= patience && (keys & fire) == 0;
    return is_stalled && rules.has_fire ? Byte{fire} : keys;
  }

  WEFT_KERNEL void play_action() {
    const Protocol& protocol = all_.protocol;
    const Batch& batch = all_.batch;
    const Input input{keys_to_hold(), all_.turns != nullptr ? all_.turns[i_] : Controls::full_turn};
    const int lives = state_.lives();
    int reward = 0, frames = 0;
    bool has_lost_life = false, is_truncated = false, has_ended = false;
    for (; frames < protocol.frame_skip && !has_ended; ++frames) {
      reward += gameplay_.act(input);
      has_lost_life = protocol.life_loss != LifeLoss::ignore && state_.lives() < lives;
      is_truncated =
          ++state_.played_frames >= protocol.max_frames || state_.console.fault != Fault::none;
      has_ended = state_.tally.is_over || is_truncated ||
                  (has_lost_life && protocol.life_loss == LifeLoss::reset);
    }
    state_.idle_frames = reward != 0 || (input.keys & fire) != 0 ? 0 : state_.idle_frames + frames;
    batch.rewards[i_] =
        static_cast<float>(protocol.clips_rewards ? lesser(greater(reward, -1), 1) : reward);
    batch.terminated[i_] = state_.tally.is_over || has_lost_life ? 1 : 0;
    batch.truncated[i_] = is_truncated ? 1 : 0;
    if (state_.console.fault != Fault::none) all_.faults[i_] = state_.console.fault;
    if (has_ended) state_.next = Next::reset;

    update_.is_final = has_ended || has_lost_life;
    update_.delays_reset = protocol.resets_in_next_step;
    if (has_ended && protocol.hides_last_frame) {
      finish_update(protocol.pools_frames && frames == protocol.frame_skip ? Pooling::add_previous
                                                                           : Pooling::keep);
    } else {
      finish_update(protocol.pools_frames ? Pooling::last_two : Pooling::last);
    }
  }

  WEFT_KERNEL void copy_start_state(int which, bool loads) {
    const std::int64_t earlier_frames = state_.total_frames;
    state_ = all_.start_states[which];
    if (!loads) state_.total_frames = earlier_frames + state_.episode_frames;
    if (all_.pictures != nullptr)
      update_.start_pictures = all_.start_pictures + which * Screen::bytes;
  }

  WEFT_KERNEL void begin_update() {
    update_ = {
        .screen = {all_.pictures != nullptr ? all_.pictures + i_ * Screen::bytes : nullptr, logs_}};
  }

  WEFT_KERNEL void finish_update(Pooling pooling) {
    update_.is_due = all_.pictures != nullptr;
    update_.pooling = pooling;
    if (!all_.protocol.shows_pixels()) observe_numbers();
  }

  /// The RAM; or the game's features, and then how each has changed in the step. A jump, as at a
  /// serve, counts as no change, since it would dwarf the speeds once a trainer has scaled them.
  WEFT_KERNEL void observe_numbers() {
    constexpr float fastest = 10;  // Pixels in a frame.
    const Rules& rules = *all_.rules;
    const Ram& ram = state_.console.ram;
    const bool shows_ram = all_.protocol.observation == Observation::ram;
    const int size = shows_ram ? ram_size : 2 * rules.feature_count;
    float* shown = static_cast<float*>(all_.batch.observations) + i_ * size;
    for (int k = 0; k < ram_size && shows_ram; ++k) shown[k] = ram[k];
    for (int k = 0; k < rules.feature_count && !shows_ram; ++k) {
      const auto value = static_cast<float>(rules.features[k].evaluate(ram, state_.tally));
      const float change = value - shown[k];
      const bool has_jumped =
          magnitude(change) > fastest * static_cast<float>(all_.protocol.frame_skip);
      shown[rules.feature_count + k] = update_.is_first || has_jumped ? 0 : change;
      shown[k] = value;
    }
    float* final = static_cast<float*>(all_.batch.final_observations) + i_ * size;
    for (int k = 0; k < size && update_.is_final; ++k) final[k] = shown[k];
  }

  const Consoles& all_;
  Index i_;
  State& state_;
  Update& update_;
  SpanLog* logs_;
  Gameplay<Cpu> gameplay_;
};

}  // namespace weft::atari
