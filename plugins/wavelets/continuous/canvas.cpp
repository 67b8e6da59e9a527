#include <wavelets/continuous/canvas.hpp>

#include <algorithm>

namespace weft::wavelets::continuous {
namespace {

/// Five dots wide, of which the left one is the highest bit. Two rows lie below the line.
struct Glyph {
  char character;
  std::array<std::uint8_t, 9> rows;
};

/// What labels, numbers and the names of wavelets need.
constexpr auto font = std::to_array<Glyph>({{'0', {14, 17, 19, 21, 25, 17, 14}},
                                            {'1', {4, 12, 4, 4, 4, 4, 14}},
                                            {'2', {14, 17, 1, 6, 8, 16, 31}},
                                            {'3', {30, 1, 1, 14, 1, 1, 30}},
                                            {'4', {2, 6, 10, 18, 31, 2, 2}},
                                            {'5', {31, 16, 30, 1, 1, 17, 14}},
                                            {'6', {14, 16, 16, 30, 17, 17, 14}},
                                            {'7', {31, 1, 2, 4, 4, 8, 8}},
                                            {'8', {14, 17, 17, 14, 17, 17, 14}},
                                            {'9', {14, 17, 17, 15, 1, 1, 14}},
                                            {'.', {0, 0, 0, 0, 0, 12, 12}},
                                            {'-', {0, 0, 0, 14, 0, 0, 0}},
                                            {'+', {0, 4, 4, 31, 4, 4, 0}},
                                            {'(', {2, 4, 8, 8, 8, 4, 2}},
                                            {')', {8, 4, 2, 2, 2, 4, 8}},
                                            {'/', {1, 1, 2, 4, 8, 16, 16}},
                                            {'B', {30, 17, 17, 30, 17, 17, 30}},
                                            {'F', {31, 16, 16, 30, 16, 16, 16}},
                                            {'H', {17, 17, 17, 31, 17, 17, 17}},
                                            {'T', {31, 4, 4, 4, 4, 4, 4}},
                                            {'a', {0, 0, 14, 1, 15, 17, 15}},
                                            {'b', {16, 16, 30, 17, 17, 17, 30}},
                                            {'c', {0, 0, 15, 16, 16, 16, 15}},
                                            {'d', {1, 1, 15, 17, 17, 17, 15}},
                                            {'e', {0, 0, 14, 17, 31, 16, 15}},
                                            {'f', {7, 8, 30, 8, 8, 8, 8}},
                                            {'g', {0, 0, 15, 17, 17, 17, 15, 1, 14}},
                                            {'h', {16, 16, 30, 17, 17, 17, 17}},
                                            {'i', {4, 0, 12, 4, 4, 4, 14}},
                                            {'l', {12, 4, 4, 4, 4, 4, 14}},
                                            {'m', {0, 0, 30, 21, 21, 21, 21}},
                                            {'n', {0, 0, 30, 17, 17, 17, 17}},
                                            {'o', {0, 0, 14, 17, 17, 17, 14}},
                                            {'p', {0, 0, 30, 17, 17, 17, 30, 16, 16}},
                                            {'q', {0, 0, 15, 17, 17, 17, 15, 1, 1}},
                                            {'r', {0, 0, 22, 25, 16, 16, 16}},
                                            {'s', {0, 0, 15, 16, 14, 1, 30}},
                                            {'u', {0, 0, 17, 17, 17, 17, 15}},
                                            {'x', {0, 0, 17, 10, 4, 10, 17}},
                                            {'y', {0, 0, 17, 17, 17, 17, 15, 1, 14}},
                                            {'z', {0, 0, 31, 2, 4, 8, 31}}});

constexpr Index dot_size = 2;
constexpr Index glyph_advance = 6 * dot_size;

}  // namespace

void Canvas::fill(Interval x, Interval y, Colour colour) const {
  x = x & Interval{0, width_};
  y = y & Interval{0, height_};
  for (Index row = y.begin; row < y.end; ++row) {
    for (Index column = x.begin; column < x.end; ++column)
      std::memcpy(pixels_ + 3 * (row * width_ + column), colour.data(), 3);
  }
}

void Canvas::write(Index left, Index top, std::string_view text, Colour colour) const {
  const Interval dot{0, dot_size};
  for (const char character : text) {
    const auto* const glyph = std::ranges::find(font, character, &Glyph::character);
    for (Index y = 0; glyph != font.end() && y < std::ssize(glyph->rows); ++y) {
      for (Index x = 0; x < 5; ++x) {
        if ((glyph->rows[y] >> (4 - x) & 1) != 0)
          fill(dot.shifted(left + x * dot_size), dot.shifted(top + y * dot_size), colour);
      }
    }
    left += glyph_advance;
  }
}

Index Canvas::width_of(std::string_view text) {
  return std::ssize(text) * glyph_advance - dot_size;
}

}  // namespace weft::wavelets::continuous
