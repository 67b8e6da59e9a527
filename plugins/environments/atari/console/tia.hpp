// The TIA's picture, as ALE has it: an object has a position, and not a counter.
//
// The beam is lazy. A write that changes the picture first moves the beam to the write's time,
// which ends a span. Times are in clocks from the start of the frame's line 0.
#pragma once

#include <environments/atari/console/collisions.hpp>

#include <limits>

namespace weft::atari {

// clang-format off
/// The registers that can be written, by their addresses.
enum TiaRegister : Byte {
  VSYNC, VBLANK, WSYNC, RSYNC, NUSIZ0, NUSIZ1, COLUP0, COLUP1, COLUPF, COLUBK, CTRLPF, REFP0, REFP1,
  PF0, PF1, PF2, RESP0, RESP1, RESM0, RESM1, RESBL, AUDC0, AUDC1, AUDF0, AUDF1, AUDV0, AUDV1, GRP0,
  GRP1, ENAM0, ENAM1, ENABL, HMP0, HMP1, HMM0, HMM1, HMBL, VDELP0, VDELP1, VDELBL, RESMP0, RESMP1,
  HMOVE, HMCLR, CXCLR,
};
// clang-format on

/// A player, a missile or the ball, as its registers have it.
struct ObjectRegisters {
  Byte graphics = 0;          ///< GRP; or for the others, 1 if it is enabled.
  Byte delayed_graphics = 0;  ///< What VDEL shows instead.
  Byte size = 0;              ///< A missile or the ball is 2^size pixels wide.
  bool is_delayed = false, is_reflected = false;
  bool is_locked = false;  ///< RESMP hides a missile.
};

struct Tia {
  Span now{};  ///< What the beam shows until the next change.
  Collisions collisions{};
  std::array<ObjectRegisters, movable_objects> objects{};
  std::array<Byte, movable_objects> motions{};  ///< The high nibbles of HMP0 to HMBL.
  std::array<Byte, 3> playfield_registers{};
  bool is_reflected = false;  ///< It follows CTRLPF, at the latest at the end of the line.
  bool allows_hmove_blank = true;
  int hmove_at = long_ago;

  int due = 0;              ///< The latest time at which an access has taken effect.
  int beam_time = 0;        ///< The time of the first pixel that the beam has not passed.
  int row = 0, column = 0;  ///< That pixel.
  SpanLog* log = nullptr;   ///< Null if the frame will not be drawn.

  static constexpr int long_ago = -clocks_per_line;

  /// Puts the beam before the picture. The new frame's times are `elapsed` less than the old one's.
  WEFT_KERNEL void begin_frame(int first_line, int elapsed) {
    hmove_at = greater(hmove_at - elapsed, +long_ago);
    due = row = column = 0;
    beam_time = first_line * clocks_per_line + blank_clocks;
  }

  /// The pixels that the beam has passed in this frame.
  [[nodiscard]] WEFT_KERNEL int pixels_passed() const { return row * screen_columns + column; }

  WEFT_ATARI_INLINE void catch_up() {
    if (due > beam_time) move_beam();
  }

  /// Bits 7 and 6 of a collision register.
  WEFT_ATARI_INLINE Byte read_collisions(int address, int time) {
    due = greater(due, time);
    catch_up();
    return (collisions.latches >> 2 * address & 3U) << 6U;
  }

  WEFT_ATARI_INLINE void write(int address, Byte value, int time) {
    // These take effect before any later access, and show nothing by themselves.
    const bool is_silent =
        address == WSYNC || address == HMCLR || (address >= HMP0 && address <= HMBL);
    if (!is_silent) due = greater(due, time + delay_of(address, time));
    // clang-format off
    switch (address) {
      case VBLANK: change(now.is_blank, has_bit(value, 1)); break;
      case NUSIZ0: case NUSIZ1: write_nusiz(address - NUSIZ0, value); break;
      case COLUP0: case COLUP1: case COLUPF: case COLUBK:
        change<Byte>(now.colours[address - COLUP0], value >> 1U); break;
      case CTRLPF: write_ctrlpf(value, time); break;
      case REFP0: case REFP1: set(address - REFP0, &ObjectRegisters::is_reflected, has_bit(value, 3)); break;
      case PF0: case PF1: case PF2: write_playfield(address - PF0, address == PF0 ? value & 0xF0U : value); break;
      case RESP0: case RESP1: reset_player(address - RESP0, time); break;
      case RESM0: case RESM1: case RESBL: reset_missile_or_ball(address - RESP0, time); break;
      case GRP0: case GRP1: write_graphics(address - GRP0, value); break;
      case ENAM0: case ENAM1: case ENABL: set<Byte>(address - GRP0, &ObjectRegisters::graphics, value >> 1U & 1U); break;
      case HMP0: case HMP1: case HMM0: case HMM1: case HMBL: motions[address - HMP0] = value >> 4U; break;
      case VDELP0: case VDELP1: set(address - VDELP0, &ObjectRegisters::is_delayed, has_bit(value, 0)); break;
      case VDELBL: set(ball, &ObjectRegisters::is_delayed, has_bit(value, 0)); break;
      case RESMP0: case RESMP1: lock_missile(address - RESMP0, has_bit(value, 1)); break;
      case HMOVE: move_objects(time); break;
      case HMCLR: motions = {}; break;
      case CXCLR: catch_up(); collisions.latches = 0; break;
      default: break;
    }
    // clang-format on
  }

  /// Computes all that follows from the registers, the positions and the layouts.
  WEFT_KERNEL void derive() {
    WEFT_ROLLED_ON_GPU
    for (int object = 0; object < movable_objects; ++object) {
      now.patterns[object] = pattern_of(object);
      collisions.set_shown(object, now.patterns[object] != 0);
      collisions.locate(now, object);
    }
    derive_playfield();
  }

 private:
  WEFT_KERNEL static constexpr Byte reverse_bits(int bits) {
    Byte reversed = 0;
    for (int bit = 0; bit < 8; ++bit) reversed |= (bits >> bit & 1) << (7 - bit);
    return reversed;
  }

  WEFT_ATARI_INLINE static std::uint64_t reversed(Byte bits) {
    static constexpr auto table = tabulate<256>(reverse_bits);
    return table[bits];
  }

  /// The clock within its line.
  WEFT_ATARI_INLINE static int phase_of(unsigned time) { return time % clocks_per_line; }

  WEFT_ATARI_INLINE static int delay_of(int address, int time) {
    // clang-format off
    switch (address) {
      case VBLANK: case REFP0: case REFP1: case GRP0: case GRP1: return 1;
      case NUSIZ0: case NUSIZ1: case RESM0: case RESM1: return 8;
      case PF0: case PF1: case PF2: return 0x3254 >> (time * 3 & 3) * 4 & 15;  // 4, 5, 2 or 3 by the cycle.
      default: return 0;
    }
    // clang-format on
  }

  /// Passes the pixels up to the time `due`. Only they can collide.
  [[gnu::noinline]] WEFT_KERNEL void move_beam() {
    int line_time = beam_time - column;
    while (true) {
      const int end = lesser(due - line_time, +screen_columns);
      if (end > column) pass(end);
      if (due <= line_time + screen_columns) break;
      if (row == screen_rows - 1) {
        beam_time = std::numeric_limits<int>::max();
        return;
      }
      end_line();
      line_time += clocks_per_line;
    }
    beam_time = line_time + column;
  }

  WEFT_ATARI_INLINE void pass(int end) {
    if (collisions.open_pairs() != 0 && !now.is_blank) collisions.detect(now, column, end);
    if (log != nullptr) {
      const int count = lesser(log->count, SpanLog::capacity - 1);
      Span& span = log->spans[count];
      span = now;
      span.begin = column;
      span.end = end;
      log->row_ends[row] = log->count = count + 1;
    }
    if (now.has_hmove_blank && column < 8 && end >= 8) now.has_hmove_blank = false;
    column = end;
  }

  WEFT_ATARI_INLINE void end_line() {
    ++row;
    column = 0;
    show_first_copies();
    if (is_reflected == has_bit(now.ctrlpf, 0)) return;
    is_reflected = !is_reflected;
    derive_playfield();
  }

  WEFT_ATARI_INLINE void show_first_copies() {
    if ((now.layouts[player_0] | now.layouts[player_1]) < Layout::without_first_copy) return;
    now.layouts[player_0] %= Layout::without_first_copy;
    now.layouts[player_1] %= Layout::without_first_copy;
  }

  template <class T>
  WEFT_ATARI_INLINE void change(T& shown, T value) {
    if (shown == value) return;
    catch_up();
    shown = value;
  }

  [[nodiscard]] WEFT_ATARI_INLINE Byte pattern_of(int object) const {
    const ObjectRegisters& own = objects[object];
    const Byte graphics = own.is_delayed ? own.delayed_graphics : own.graphics;
    if (object <= player_1) return own.is_reflected ? graphics : reversed(graphics);
    return own.is_locked ? 0 : graphics * (0xFF0F0301U >> 8 * own.size);
  }

  template <class T>
  WEFT_ATARI_INLINE void set(int object, T ObjectRegisters::* member, T value) {
    if (objects[object].*member == value) return;
    objects[object].*member = value;
    const Byte pattern = pattern_of(object);
    if (pattern == now.patterns[object]) return;
    catch_up();
    now.patterns[object] = pattern;
    collisions.set_shown(object, pattern != 0);
  }

  WEFT_ATARI_INLINE void write_graphics(int player, Byte value) {
    set(player, &ObjectRegisters::graphics, value);
    set(1 - player, &ObjectRegisters::delayed_graphics, objects[1 - player].graphics);
    if (player == player_1) set(ball, &ObjectRegisters::delayed_graphics, objects[ball].graphics);
  }

  WEFT_ATARI_INLINE void write_nusiz(int player, Byte value) {
    const int missile = missile_0 + player;
    set<Byte>(missile, &ObjectRegisters::size, value >> 4U & 3U);
    const Byte layout = value % 8;
    if (now.layouts[player] == layout) return;
    catch_up();
    now.layouts[player] = layout;
    now.layouts[missile] = Layout::scale(layout) == 1 ? layout : 0;
    collisions.locate(now, player);
    collisions.locate(now, missile);
  }

  WEFT_ATARI_INLINE void derive_playfield() {
    const std::uint64_t pf0 = playfield_registers[0], pf1 = playfield_registers[1],
                        pf2 = playfield_registers[2];
    const std::uint64_t left = pf0 >> 4U | reversed(pf1) << 4U | pf2 << 12U;
    const std::uint64_t right =
        is_reflected ? reversed(pf2) | pf1 << 8U | reversed(pf0) << 16U : left;
    now.playfield_cells = left | right << cells_per_row / 2;
    collisions.locate(now, playfield);
  }

  WEFT_ATARI_INLINE void write_playfield(int index, Byte value) {
    if (playfield_registers[index] == value) return;
    catch_up();
    playfield_registers[index] = value;
    derive_playfield();
  }

  WEFT_ATARI_INLINE void write_ctrlpf(Byte value, int time) {
    if (now.ctrlpf == value && is_reflected == has_bit(value, 0)) return;
    catch_up();
    now.ctrlpf = value;
    set<Byte>(ball, &ObjectRegisters::size, value >> 4U & 3U);
    if (phase_of(time) >= blank_clocks + screen_columns / 2 - 1) return;
    is_reflected = has_bit(value, 0);
    derive_playfield();
  }

  WEFT_ATARI_INLINE void place(int object, int position) {
    now.positions[object] = position;
    collisions.locate(now, object);
  }

  /// The first copy is not shown in this line, unless a copy was just about to start. A copy that
  /// has started is shown for 11 more clocks.
  WEFT_KERNEL void reset_player(int player, int time) {
    const int phase = phase_of(time);
    const int position = phase < blank_clocks ? 3 : (phase - blank_clocks + 5) % screen_columns;
    const Byte layout = now.layouts[player] % 8;
    bool is_starting = false;
    for (unsigned copies = Layout::copies(layout); copies != 0; copies &= copies - 1) {
      const int start = now.positions[player] + 16 * lowest_bit(copies);
      const int distance = (position - start + 2 * screen_columns) % screen_columns;
      is_starting = is_starting || distance < 4;
      if (distance >= 4 && distance < 4 + 8 * Layout::scale(layout)) due = greater(due, time + 11);
    }
    catch_up();
    now.layouts[player] = layout + (is_starting ? 0 : Layout::without_first_copy);
    place(player, position);
  }

  WEFT_KERNEL void reset_missile_or_ball(int object, int time) {
    const int phase = phase_of(time);
    int position = phase < blank_clocks ? 2 : (phase - blank_clocks + 4) % screen_columns;
    // ALE has these exceptions for a reset soon after HMOVE.
    const auto is_at = [&](int cycles, int at_phase) {
      return time - hmove_at == cycles * clocks_per_cycle && phase == at_phase;
    };
    if (object == missile_0 && is_at(20, 69)) position = 8;
    if (object != missile_0 && is_at(3, 18)) position = 3;
    if (object == ball && is_at(6, 27)) position = 5;
    if (object == ball && is_at(7, 30)) position = 6;
    if (object == ball && (is_at(18, 60) || is_at(18, 69))) position = 10;
    catch_up();
    place(object, position);
  }

  /// A missile that is released starts from the middle of its player.
  WEFT_ATARI_INLINE void lock_missile(int player, bool is_locked) {
    const int missile = missile_0 + player;
    if (objects[missile].is_locked && !is_locked) {
      catch_up();
      place(missile,
            (now.positions[player] + 4 * Layout::scale(now.layouts[player])) % screen_columns);
    }
    set(missile, &ObjectRegisters::is_locked, is_locked);
  }

  /// An object gets up to 15 extra clocks to the left, as many as there is time for. A blank of
  /// eight pixels moves it as many to the right.
  WEFT_KERNEL void move_objects(int time) {
    const int phase = phase_of(time);
    const bool is_early = phase <= 60, is_last_cycle = phase == clocks_per_line - clocks_per_cycle;
    catch_up();
    hmove_at = time;
    show_first_copies();
    if (allows_hmove_blank && (is_early || is_last_cycle)) now.has_hmove_blank = true;
    if (phase <= 36 && (motions[0] | motions[1] | motions[2] | motions[3] | motions[4]) == 0)
      return;
    const int right = is_early || is_last_cycle ? 8 : 0;
    const int most = is_early ? (70 - phase) / 4 : 15;
    const int lost = right == 0 ? (222 - phase) / 4 : 0;
    WEFT_ROLLED_ON_GPU
    for (int object = 0; object < movable_objects; ++object) {
      const int move = right - greater(lesser(motions[object] ^ 8, most) - lost, 0);
      if (move == 0) continue;
      const int position = now.positions[object] + move;
      place(object, position + (position < 0                 ? screen_columns
                                : position >= screen_columns ? -screen_columns
                                                             : 0));
    }
  }
};

}  // namespace weft::atari
