// Draws a row of a frame from its spans, as indices of the palette.
#pragma once

#include <environments/atari/console/span.hpp>

#include <cstring>

namespace weft::atari {

/// Spans are drawn from the left, eight pixels at a time. Each may run over into the next span,
/// which is drawn later, or into the padding.
struct RowPainter {
  alignas(32) std::array<Byte, screen_columns + 32> pixels;

  WEFT_ATARI_INLINE void draw(const SpanLog& log, int row) {
    const Interval spans = log.spans_of(row);
    for (Index i = spans.begin; i < spans.end; ++i) draw(log.spans[i]);
  }

 private:
  using Eight = std::uint64_t;  // Eight pixels, the leftmost in the lowest byte.

  WEFT_KERNEL static constexpr Eight repeated(Byte colour) {
    return colour * 0x0101'0101'0101'0101U;
  }

  WEFT_KERNEL static constexpr Eight mask_of_pixels(int bits) {
    Eight mask = 0;
    for (int bit = 0; bit < 8; ++bit) mask |= has_bit(bits, bit) ? Eight{0xFF} << 8 * bit : 0;
    return mask;
  }

  WEFT_KERNEL static constexpr std::array<Eight, 2> mask_of_cells(int bits) {
    const std::uint32_t wide = stretch(bits, cell_width);
    return {mask_of_pixels(wide & 0xFFU), mask_of_pixels(wide >> 8U)};
  }

  WEFT_ATARI_INLINE void draw(const Span& span) {
    const int begin = span.begin, end = span.end;
    if (span.is_blank) return fill(begin, end, 0);
    const bool is_priority = has_bit(span.ctrlpf, 2);
    const bool is_score = has_bit(span.ctrlpf, 1) && !(is_priority && has_movable_object(span));
    const std::uint64_t cells = span.playfield_cells;
    constexpr int middle = screen_columns / 2;

    // In score mode each half of the playfield counts as a player.
    if (cells == 0) {
      fill(begin, end, span.colours[3]);
    } else if (!is_score) {
      draw_playfield(span, begin, end, span.colours[2]);
    } else {
      if (begin < middle) draw_playfield(span, begin, lesser(end, +middle), span.colours[0]);
      if (end > middle) draw_playfield(span, greater(begin, +middle), end, span.colours[1]);
    }

    // The objects are drawn from the back to the front, except behind the cells that hide them.
    const std::uint64_t left_cells = cells & ((1U << middle / cell_width) - 1);
    const std::uint64_t over_first = is_priority ? cells : 0;
    const std::uint64_t over_second = is_score ? left_cells : over_first;
    if (!is_priority) draw_object(span, ball, span.colours[2], is_score ? cells : 0);
    draw_object(span, missile_1, span.colours[1], over_second);
    draw_object(span, player_1, span.colours[1], over_second);
    draw_object(span, missile_0, span.colours[0], over_first);
    draw_object(span, player_0, span.colours[0], over_first);
    if (is_priority) draw_object(span, ball, span.colours[2], 0);
    if (span.has_hmove_blank && begin < 8) paint(begin, 0xFFU >> begin, 0);
  }

  WEFT_ATARI_INLINE static bool has_movable_object(const Span& span) {
    const auto& shown = span.patterns;
    return (shown[0] | shown[1] | shown[2] | shown[3] | shown[4]) != 0;
  }

  WEFT_ATARI_INLINE void fill(int begin, int end, Byte colour) {
    for (int column = begin; column < end; column += 32) memset(&pixels[column], colour, 32);
  }

  /// With the background. It starts at a whole cell, and puts back the pixels before `begin`.
  WEFT_ATARI_INLINE void draw_playfield(const Span& span, int begin, int end, Byte colour) {
    static constexpr auto masks = tabulate<16>(mask_of_cells);
    const Eight background = repeated(span.colours[3]), change = background ^ repeated(colour);
    const int first = begin - begin % cell_width;
    const Byte earlier = pixels[first], second = pixels[first + 1], third = pixels[first + 2];
    std::uint64_t cells = span.playfield_cells >> first / cell_width;
    for (int column = first; column < end; column += 16, cells >>= 4U) {
      const std::array<Eight, 2>& mask = masks[cells % 16];
      const std::array<Eight, 2> sixteen{background ^ (change & mask[0]),
                                         background ^ (change & mask[1])};
      memcpy(&pixels[column], sixteen.data(), sizeof sixteen);
    }
    if (begin > first) pixels[first] = earlier;
    if (begin > first + 1) pixels[first + 1] = second;
    if (begin > first + 2) pixels[first + 2] = third;
  }

  WEFT_ATARI_INLINE void draw_object(const Span& span, int object, Byte colour,
                                     std::uint64_t hiding_cells) {
    if (span.patterns[object] == 0) return;
    span.for_each_copy(object, [&](int column, std::uint32_t bits) {
      const int cut = span.begin - column;
      if (cut >= 32 || column >= span.end) return;
      if (cut > 0) {
        bits >>= cut;
        column = span.begin;
      }
      for (; bits != 0 && column < span.end; bits >>= 8U, column += 8) {
        const std::uint32_t cells = hiding_cells >> column / cell_width & 7U;
        const std::uint32_t hidden =
            hiding_cells == 0 ? 0 : stretch(cells, cell_width) >> column % cell_width;
        paint(column, bits & ~hidden, colour);
      }
    });
  }

  /// Sets those of eight pixels whose bit is set.
  WEFT_ATARI_INLINE void paint(int column, Byte bits, Byte colour) {
    static constexpr auto masks = tabulate<256>(mask_of_pixels);
    Eight eight = 0;
    memcpy(&eight, &pixels[column], sizeof eight);
    eight ^= (eight ^ repeated(colour)) & masks[bits];
    memcpy(&pixels[column], &eight, sizeof eight);
  }
};

/// Draws the pixels that the log has of a row into a whole picture.
WEFT_KERNEL inline void draw_row(const SpanLog& log, int row, Byte* picture) {
  if (!log.rows().contains(row)) return;
  RowPainter painter{};
  painter.draw(log, row);
  const int first = row * screen_columns;
  const int end = lesser(log.end - first, +screen_columns);
  for (int column = greater(log.begin - first, 0); column < end; ++column)
    picture[first + column] = painter.pixels[column];
}

}  // namespace weft::atari
