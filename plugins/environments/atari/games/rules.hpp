// A Game in the form that kernels read.
#pragma once

#include <environments/atari/games/formula.hpp>
#include <environments/atari/games/game.hpp>

namespace weft::atari {

struct Rules {
  /// A flag in `reset_keys`, for an input that is subject to sticky actions.
  static constexpr Byte sticky = 128;

  Controller controller;
  int first_line, start_lives;
  bool allows_hmove_blank;
  Byte power_on_switches, menu_cursor;

  int action_count = 0;
  std::array<Byte, keys_of_actions.size()> action_keys{};
  bool has_fire = false;  ///< Whether FIRE is one of the actions.

  int reset_frames = 0;
  std::array<Byte, 512> reset_keys{};  ///< What is held in each frame after the console's reset.

  Formula score, reward, lives, over;
  int feature_count = 0;
  std::array<Formula, 7> features{};

  Rules(const Game& game, bool has_all_actions);
};

}  // namespace weft::atari
