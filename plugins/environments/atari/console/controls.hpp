// What a player can press, and the TIA's input pins, which read the buttons and the paddles.
#pragma once

#include <environments/atari/console/riot.hpp>

namespace weft::atari {

/// What is held during a frame. The directions have the order of their bits in SWCHA.
enum Key : Byte {
  up = 1,
  down = 2,
  left = 4,
  right = 8,
  fire = 16,
  reset_switch = 32,
  select_switch = 64
};

/// The keys of ALE's actions, in the order of their numbers.
inline constexpr std::array<Byte, 18> keys_of_actions{0,
                                                      fire,
                                                      up,
                                                      right,
                                                      left,
                                                      down,
                                                      up | right,
                                                      up | left,
                                                      down | right,
                                                      down | left,
                                                      up | fire,
                                                      right | fire,
                                                      left | fire,
                                                      down | fire,
                                                      up | right | fire,
                                                      up | left | fire,
                                                      down | right | fire,
                                                      down | left | fire};

enum class Controller : Byte { left_joystick, right_joystick, paddle_0, paddle_1 };

/// Times are in cycles.
struct Controls {
  static constexpr int centred = 408'823, least_resistance = 27'450, most_resistance = 790'196;
  static constexpr int full_turn = 23'000;  ///< The change of resistance in a frame.

  std::int64_t charging_since = 0;
  int resistance = 0;        ///< Of the player's paddle, in ohms.
  int other_resistance = 0;  ///< Of the other paddle of its pair.
  bool is_grounded = false;  ///< VBLANK holds the paddles' capacitors empty.
  bool is_firing = false;
  Controller controller = Controller::left_joystick;

  /// Sets the inputs for a frame. LEFT and RIGHT turn a paddle by `turn` ohms.
  WEFT_KERNEL void hold(Byte keys, int turn, Riot& riot) {
    is_firing = (keys & fire) != 0;
    riot.swchb = 0x3F ^ keys / reset_switch;
    if (controller < Controller::paddle_0) {
      riot.swcha = ~(keys % fire << (controller == Controller::left_joystick ? 4 : 0));
      return;
    }
    riot.swcha = !is_firing ? 0xFF : controller == Controller::paddle_0 ? 0x7F : 0xBF;
    resistance += ((keys & left) != 0 ? turn : 0) - ((keys & right) != 0 ? turn : 0);
    resistance = lesser(greater(resistance, +least_resistance), +most_resistance);
    other_resistance = centred;
  }

  WEFT_KERNEL void set_grounded(bool grounds, int now) {
    if (is_grounded && !grounds) charging_since = now;
    is_grounded = grounds;
  }

  /// Bit 7 of INPT0 to INPT5.
  [[nodiscard]] WEFT_ATARI_INLINE bool is_high(int pin, int now) const {
    const int own = static_cast<int>(controller);
    if (pin >= 4) return pin < 6 && (!is_firing || pin - 4 != own);
    if (controller < Controller::paddle_0) return false;
    if (pin >= 2) return controller == Controller::paddle_1;
    const std::int64_t ohms = pin == own - 2 ? resistance : other_resistance;
    return ohms == 0 || (!is_grounded && (now - charging_since) * 100'000 > ohms * 1904);
  }
};

}  // namespace weft::atari
