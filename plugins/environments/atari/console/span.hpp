// What the TIA shows between two changes of its registers, and the log of those spans in a frame.
#pragma once

#include <environments/atari/console/basics.hpp>

namespace weft::atari {

/// The five that move come first.
enum Object : Byte { player_0, player_1, missile_0, missile_1, ball, playfield };
inline constexpr int movable_objects = 5;

/// The playfield's bits are four pixels wide. A *cell* is such a part of a row.
inline constexpr int cell_width = 4, cells_per_row = screen_columns / cell_width;

/// An object's copies and width. The low three bits are those of NUSIZ.
struct Layout {
  static constexpr Byte double_width = 5, quad_width = 7;
  /// A flag that hides a player's first copy, in the line in which the player is reset.
  static constexpr Byte without_first_copy = 8;

  /// Bit n is set if a copy starts 16 n pixels after the object's position.
  WEFT_KERNEL static constexpr unsigned copies(Byte layout) {
    constexpr std::uint64_t by_nusiz = 0x01'15'01'11'07'05'03'01;
    return (by_nusiz >> layout % 8 * 8 & 0xFF) - layout / without_first_copy;
  }

  /// The pixels for each bit of the pattern.
  WEFT_KERNEL static constexpr int scale(Byte layout) {
    return layout % 8 == double_width ? 2 : layout % 8 == quad_width ? 4 : 1;
  }
};

/// Repeats each of the eight bits `scale` times, which is 2 or 4.
WEFT_KERNEL constexpr std::uint32_t stretch(std::uint32_t bits, int scale) {
  bits = (bits | bits << 4 * (scale - 1)) & (scale == 2 ? 0x0F0F : 0x000F000F);
  bits = (bits | bits << 2 * (scale - 1)) & (scale == 2 ? 0x3333 : 0x03030303);
  bits = (bits | bits << (scale - 1)) & (scale == 2 ? 0x5555 : 0x11111111);
  return bits * (scale == 2 ? 3 : 15);
}

/// In every mask of pixels or cells, bit 0 is the leftmost.
struct alignas(16) Span {
  std::uint64_t playfield_cells = 0;
  std::array<Byte, movable_objects> patterns{};  ///< 0 for an object that is not shown.
  std::array<Byte, movable_objects> positions{};
  std::array<Byte, movable_objects> layouts{};
  std::array<Byte, 4> colours{};  ///< COLUP0, COLUP1, COLUPF and COLUBK, as indices of the palette.
  Byte ctrlpf = 0;
  bool is_blank = false;         ///< By VBLANK.
  bool has_hmove_blank = false;  ///< The first eight pixels of the row are black.
  Byte begin = 0, end = 0;       ///< The columns. They are set only in a log.

  /// Calls visit(column, pixels) for each copy of a movable object. A copy that wraps round the
  /// right edge is visited twice, once with a negative column.
  template <class Visit>
  WEFT_ATARI_INLINE void for_each_copy(int object, const Visit& visit) const {
    const int scale = Layout::scale(layouts[object]);
    std::uint32_t pixels = patterns[object];
    int first = positions[object];
    if (scale > 1) {
      pixels = scale == 2 ? stretch(pixels, 2) : stretch(pixels, 4);
      ++first;
    }
    for (unsigned copies = Layout::copies(layouts[object]); copies != 0; copies &= copies - 1) {
      int column = first + 16 * lowest_bit(copies);
      if (column + 8 * scale > screen_columns) {
        if (column < screen_columns) visit(column, pixels);
        column -= screen_columns;
      }
      visit(column, pixels);
    }
  }

  /// Those of the 32 pixels from the start of a cell that an object covers.
  [[nodiscard]] WEFT_KERNEL std::uint32_t pixels_from(int object, int cell) const {
    if (object == playfield) return stretch(playfield_cells >> cell & 0xFFU, cell_width);
    std::uint32_t covered = 0;
    for_each_copy(object, [&](int column, std::uint64_t pixels) {
      const int shift = column - cell * cell_width + 32;
      if (shift > 0 && shift < 64) covered |= static_cast<std::uint32_t>(pixels << shift >> 32U);
    });
    return covered;
  }
};

/// The spans of one frame, in the order of their pixels. The processor writes it, and the frame is
/// drawn from it later, if at all.
struct SpanLog {
  /// An access begins at most one span, and a loop makes at most one access in two cycles.
  static constexpr int capacity = 28 * screen_rows;

  int begin = 0, end = 0;  ///< The pixels that it covers, counted through all rows.
  int count = 0;
  std::array<std::uint16_t, screen_rows> row_ends{};  ///< The number of spans up to each row's end.
  std::array<Span, capacity> spans;

  /// The rows of which it covers any pixel.
  [[nodiscard]] WEFT_KERNEL Interval rows() const {
    return count > 0 ? Interval{begin / screen_columns, ceil_div(end, screen_columns)} : Interval{};
  }

  /// The indices of the spans in one of those rows.
  [[nodiscard]] WEFT_KERNEL Interval spans_of(int row) const {
    return {row * screen_columns <= begin ? 0 : row_ends[row - 1], row_ends[row]};
  }
};

}  // namespace weft::atari
