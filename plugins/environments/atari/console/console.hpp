// The whole console: its state, its memory map, and where its frames end.
//
// As in ALE, time moves once for each instruction: all its cycles pass before its accesses.
#pragma once

#include <environments/atari/console/cartridge.hpp>
#include <environments/atari/console/controls.hpp>
#include <environments/atari/console/registers.hpp>
#include <environments/atari/console/tia.hpp>

namespace weft::atari {

/// Why a console has stopped for good.
enum class Fault : Byte { none, jam, unsupported_opcode, endless_frame };

struct Console {
  /// ALE's limits. After that many instructions a frame counts as done, but the next one goes on
  /// with its picture. From that cycle on, any write to the TIA ends the frame.
  static constexpr int most_instructions = 25'000, overdue_cycle = 291 * cycles_per_line;
  static constexpr int no_vsync = std::numeric_limits<int>::max();

  Ram ram{};
  Tia tia;
  Riot riot;
  Controls controls;
  Cartridge cartridge;
  Registers registers;
  Address pc = 0;
  int cycle = 0;                   ///< From the start of the frame's line 0.
  int vsync_ends_from = no_vsync;  ///< The cycle from which clearing VSYNC ends the frame.
  int instructions_left = 0;       ///< In this frame.
  bool has_frame_ended = true;
  Fault fault = Fault::none;

  WEFT_KERNEL static constexpr bool is_cartridge(unsigned address) {
    return (address & 0x1000U) != 0;
  }
  WEFT_KERNEL static constexpr bool is_tia(unsigned address) { return (address & 0x1080U) == 0; }
  WEFT_KERNEL static constexpr bool is_ram(unsigned address) { return (address & 0x1280U) == 0x80; }
  WEFT_KERNEL static constexpr bool is_riot(unsigned address) {
    return (address & 0x1280U) == 0x280;
  }

  /// Resets all but the two RAMs and the controls' positions.
  WEFT_KERNEL void reset(const Rom& rom, Byte timer) {
    tia = {.allows_hmove_blank = tia.allows_hmove_blank};
    tia.derive();
    riot.swacnt = 0;
    riot.load_timer(timer, 6, 0);
    controls.charging_since = 0;
    controls.is_grounded = false;
    cartridge.reset(rom);
    registers = {};
    pc = rom.bytes[cartridge.offset_of(0xFFFC)] | rom.bytes[cartridge.offset_of(0xFFFD)] << 8U;
    cycle = 0;
    vsync_ends_from = no_vsync;
    has_frame_ended = true;
    fault = Fault::none;
  }

  /// The line in which the last frame has ended becomes line 0.
  WEFT_KERNEL void begin_frame(int first_line) {
    const int elapsed = cycle - cycle % cycles_per_line;
    cycle -= elapsed;
    riot.loaded_at -= elapsed;
    controls.charging_since -= elapsed;
    if (vsync_ends_from != no_vsync) vsync_ends_from = greater(vsync_ends_from - elapsed, 0);
    tia.begin_frame(first_line, elapsed * clocks_per_cycle);
    has_frame_ended = false;
  }

  [[nodiscard]] WEFT_KERNEL bool is_running() const {
    return instructions_left > 0 && !has_frame_ended && fault == Fault::none;
  }

  /// The TIA drives only two bits. The others keep the last byte that was on the bus.
  WEFT_ATARI_INLINE Byte read_tia(unsigned address, Byte bus, int now) {
    const int own = address % 16;
    const int time = now * clocks_per_cycle;
    if (own < 8) return tia.read_collisions(own, time) | (bus & 0x3FU);
    tia.due = greater(tia.due, time);
    return (controls.is_high(own - 8, now) ? 0x80 : 0) | (bus & 0x3FU);
  }

  /// A write to the TIA that does not end the frame. Returns the cycle after it.
  WEFT_ATARI_INLINE int write_tia(int address, Byte value, int now) {
    tia.write(address, value, now * clocks_per_cycle);
    if (address == VBLANK) controls.set_grounded(has_bit(value, 7), now);
    if (address != WSYNC) return now;
    return static_cast<unsigned>(now + cycles_per_line - 1) / cycles_per_line * cycles_per_line;
  }

  WEFT_KERNEL Byte read(const Rom& rom, Address address, Byte bus) {
    if (is_cartridge(address)) return cartridge.read(rom, address);
    return is_ram(address) ? ram[address % ram_size] : read_chip(address, bus);
  }

  WEFT_KERNEL void write(const Rom& rom, Address address, Byte value) {
    if (is_ram(address)) {
      ram[address % ram_size] = value;
    } else if (is_cartridge(address)) {
      cartridge.write(rom, address, value);
    } else {
      write_chip(address, value);
    }
  }

 private:
  // These two are not inlined, since each access of the processor would get a copy of the TIA.

  [[gnu::noinline]] WEFT_KERNEL Byte read_chip(Address address, Byte bus) {
    return is_tia(address) ? read_tia(address, bus, cycle) : riot.read(address, cycle);
  }

  [[gnu::noinline]] WEFT_KERNEL void write_chip(Address address, Byte value) {
    if (!is_tia(address)) return riot.write(address, value, cycle);
    if (cycle >= overdue_cycle) has_frame_ended = true;
    if (address % 64 == VSYNC && has_bit(value, 1)) {
      vsync_ends_from = cycle + cycles_per_line;
    } else if (address % 64 == VSYNC && cycle >= vsync_ends_from) {
      vsync_ends_from = no_vsync;
      has_frame_ended = true;
    }
    cycle = write_tia(address % 64, value, cycle);
  }
};

}  // namespace weft::atari
