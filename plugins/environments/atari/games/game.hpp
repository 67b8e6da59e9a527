// What Weft knows of a game. The defaults are those of a ROM that it does not know.
#pragma once

#include <environments/atari/console/cartridge.hpp>
#include <environments/atari/console/controls.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::atari {

struct Game {
  std::string_view name{}, checksum{};  ///< ALE's name, and the checksum of its ROM.
  int size = 0;
  Banking banking = Banking::none;
  Controller controller = Controller::left_joystick;
  int first_line = 34;  ///< The line of a frame that is the picture's top row.
  bool allows_hmove_blank = true;
  bool ignores_fire = false;      ///< Even the full set has no action with FIRE.
  Byte power_on_switches = 0x3F;  ///< SWCHB, until the first reset.

  /// The numbers of ALE's minimal set of actions, in its order. Empty for all 18.
  std::string_view actions{};

  // These two give an input for each frame. `*n` repeats an input or a group in brackets, and an
  // input with `~` is subject to sticky actions.
  std::string_view setup = "RESET*4";  ///< Chooses the game's mode, between two presses of RESET.
  std::string_view start{};            ///< Follows the second press.
  Byte menu_cursor = 0;                ///< The address of the byte that each `~DOWN` must change.

  // The rest are formulas, which are evaluated after each frame.
  std::string_view score = "0", reward = "d", lives = "0";
  int start_lives = 0;
  std::string_view over = "0";
  std::string_view features{};  ///< For the observation `state`, with semicolons between them.
};

std::span<const Game> standard_games();
std::vector<std::string> standard_game_names();

}  // namespace weft::atari
