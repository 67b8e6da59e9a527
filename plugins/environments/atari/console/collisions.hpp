// The TIA's collision latches. They are needed in every frame, and so are found without drawing.
#pragma once

#include <environments/atari/console/span.hpp>

namespace weft::atari {

// The objects of each latch, a hexadecimal digit for each. Latch 12 does not exist.
WEFT_KERNEL constexpr int first_of(int pair) { return 0x0247'3322'1100'3322U >> 4 * pair & 15; }
WEFT_KERNEL constexpr int second_of(int pair) { return 0x1357'5454'5454'0110U >> 4 * pair & 15; }

WEFT_KERNEL constexpr std::uint16_t pairs_among(int objects) {
  std::uint16_t pairs = 0;
  for (int pair = 0; pair < 16; ++pair) {
    if (has_bit(objects, first_of(pair)) && has_bit(objects, second_of(pair))) pairs |= 1U << pair;
  }
  return pairs;
}

/// The cells that an object may touch, if its position is in cell 0.
WEFT_KERNEL constexpr std::uint64_t cells_of_copies(int layout) {
  const std::uint64_t one_copy = (2U << 2 * Layout::scale(layout)) - 1;
  std::uint64_t cells = 0;
  for (int copy = 0; copy < 5; ++copy) {
    if (has_bit(Layout::copies(layout), copy)) cells |= one_copy << 4 * copy;
  }
  return cells;
}

class Collisions {
 public:
  /// Bits 2 r + 1 and 2 r are bits 7 and 6 of the collision register r.
  std::uint16_t latches = 0;

  /// Call it when an object's pattern, or the playfield, has changed.
  WEFT_ATARI_INLINE void set_shown(int object, bool is_shown) {
    shown_ = (shown_ & ~(1U << object)) | (is_shown ? 1U : 0U) << object;
  }

  /// Call it when an object's position or layout, or the playfield, has changed.
  WEFT_ATARI_INLINE void locate(const Span& span, int object) {
    if (object == playfield) {
      cells_[playfield] = span.playfield_cells;
      return set_shown(playfield, span.playfield_cells != 0);
    }
    static constexpr auto shapes = tabulate<8>(cells_of_copies);
    const std::uint64_t cells = shapes[span.layouts[object] % 8];
    const int first = span.positions[object] / cell_width;
    cells_[object] = cells << first | cells >> (cells_per_row - first);
  }

  /// The pairs that are both shown, and have not collided yet.
  [[nodiscard]] WEFT_ATARI_INLINE unsigned open_pairs() const {
    static constexpr auto pairs = tabulate<64>(pairs_among);
    return pairs[shown_] & ~latches;
  }

  /// Latches the collisions in the columns from `begin` to `end`.
  WEFT_ATARI_INLINE void detect(const Span& span, int begin, int end) {
    const std::uint64_t one = 1;
    const std::uint64_t cells =
        (one << (end + cell_width - 1) / cell_width) - (one << begin / cell_width);
    for (unsigned open = open_pairs(); open != 0; open &= open - 1) {
      const int pair = lowest_bit(open);
      const std::uint64_t shared = cells_[first_of(pair)] & cells_[second_of(pair)] & cells;
      if (shared != 0 && overlap(span, pair, shared, {begin, end})) latches |= 1U << pair;
    }
  }

 private:
  /// Whether the pair's objects share a pixel, in the given cells and columns.
  [[gnu::noinline]] WEFT_KERNEL static bool overlap(const Span& span, int pair, std::uint64_t cells,
                                                    Interval columns) {
    while (cells != 0) {
      const int cell = lowest_bit(cells);
      const Interval bits = columns.shifted(-cell * cell_width) & Interval{0, 32};
      const std::uint64_t within =
          (std::uint64_t{1} << bits.end) - (std::uint64_t{1} << bits.begin);
      if ((span.pixels_from(first_of(pair), cell) & span.pixels_from(second_of(pair), cell) &
           within) != 0)
        return true;
      cells &= ~(std::uint64_t{0xFF} << cell);
    }
    return false;
  }

  Byte shown_ = 0;                        // A bit for each Object.
  std::array<std::uint64_t, 6> cells_{};  // The cells that each Object may touch.
};

}  // namespace weft::atari
