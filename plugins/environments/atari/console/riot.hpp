// The RIOT chip without its RAM: the timer, and the ports for the switches and the joysticks.
#pragma once

#include <environments/atari/console/basics.hpp>

namespace weft::atari {

/// Times are in cycles. The timer is computed when it is read.
struct Riot {
  std::int64_t loaded_at = 0;
  std::int64_t late = 0;  ///< How long after its end the timer was first read. 0 until then.
  Byte count = 0;         ///< The value that the timer was loaded with.
  Byte shift = 0;         ///< The timer counts down once in 2^shift cycles.
  Byte swcha = 0xFF, swacnt = 0, swchb = 0x3F;

  WEFT_KERNEL static constexpr bool is_timer(Address address) { return (address & 5U) == 4; }
  WEFT_KERNEL static constexpr bool is_timer_flag(Address address) { return (address & 5U) == 5; }

  WEFT_KERNEL void load_timer(Byte value, int new_shift, int now) {
    count = value;
    shift = new_shift;
    loaded_at = now;
    late = 0;
  }

  /// The first cycle in which the timer reads less than `value`.
  [[nodiscard]] WEFT_KERNEL std::int64_t falls_below_at(int value) const {
    return loaded_at + 1 + (count - value) * (1 << shift);
  }

  WEFT_KERNEL Byte read(Address address, int now) {
    const std::int64_t ticks = (now - loaded_at - 1) >> shift;
    if (is_timer_flag(address)) return ticks >= count && late == 0 ? 0x80 : 0;
    if (is_timer(address)) {
      if (late == 0 && now <= falls_below_at(0)) return static_cast<Byte>(count - ticks - 1);
      if (late == 0) late = now + 1 - falls_below_at(0);
      return static_cast<Byte>(count - ticks - late);
    }
    const int port = address % 4;
    return port == 0 ? swcha : port == 1 ? swacnt : port == 2 ? swchb : 0;
  }

  WEFT_KERNEL void write(Address address, Byte value, int now) {
    if (address % 8 == 1) swacnt = value;
    if ((address & 0x14U) == 0x14)
      load_timer(value, address % 4 == 3 ? 10 : 3 * (address % 4), now);
  }
};

}  // namespace weft::atari
