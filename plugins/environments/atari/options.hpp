// The ports and options of `atari`, and the protocol that they stand for.
#pragma once

#include <environments/atari/batch/consoles.hpp>

#include <optional>
#include <string>

namespace weft::atari {

/// A console is slower on a GPU than on a core, so a GPU gains nothing on a smaller batch.
inline constexpr Index least_consoles_for_gpu = 512;

/// The defaults are those of ALE's v5 environments, but for the observation.
struct AtariArguments : EnvironmentArguments {
  Data start_from, state;
  Tensor ram, lives, frames;
  std::string id, rom;
  Observation observation = Observation::grey;
  std::optional<int> screen_size, frame_stack;
  std::optional<bool> max_pool;
  int frame_skip = 4, noop_max = 0, max_frames = 108'000, start_states = 30, consoles_per_warp = 0;
  int fire_after = 0;
  double sticky_actions = 0.25;
  LifeLoss life_loss = LifeLoss::ignore;
  bool fire_on_reset = false, clip_rewards = false, full_action_space = false;

  // Only `_atari` declares these.
  Tensor commands, seeds, turns;
  std::optional<std::array<int, 2>> screen_shape;

  static void describe(Schema<AtariArguments>& schema);

  /// Throws InputError if the options contradict each other.
  [[nodiscard]] Protocol protocol() const;

  /// The rows and the columns of an observation's frames.
  [[nodiscard]] std::array<int, 2> frame_shape() const;

  [[nodiscard]] double core_seconds() const;
};

/// `_atari` serves `weft.atari.AtariVectorEnv`, which resets and steps some consoles without the
/// others.
struct VectorEnvArguments : AtariArguments {
  static void describe(Schema<VectorEnvArguments>& schema);
};

}  // namespace weft::atari
