// Red-black storage. A pixel is red where x + y is even, and all four of its neighbours have the
// other colour. Each colour is a grid of its own, half as wide, in which pixel (x, y) has column
// i = x / 2. A pass over one colour then uses every byte that it loads, and whole vectors.
#pragma once

#include <weft/sdk/ranks/grid.hpp>

#include <array>
#include <cstdint>

namespace weft::poisson {

enum Colour : std::uint8_t { red, black };

inline constexpr std::array both_colours{red, black};

WEFT_KERNEL constexpr Colour opposite(Colour colour) { return colour == red ? black : red; }

WEFT_KERNEL constexpr Colour colour_at(Index x, Index y) {
  return ((x + y) & 1) == 0 ? red : black;
}

/// x - 2i for the pixels of this colour in row y.
WEFT_KERNEL constexpr Index parity(Colour colour, Index y) { return (y + colour) & 1; }

/// Adds up at(i, y), a function on the other colour's grid, over the four neighbours of a pixel.
template <class At>
WEFT_KERNEL auto sum_neighbours(Colour colour, Index i, Index y, const At& at) {
  const Index right = i + parity(colour, y);
  return (at(i, y - 1) + at(i, y + 1)) + (at(right - 1, y) + at(right, y));
}

/// Adds up the four neighbours in one plane of a field, in the precision of `Sum`.
template <class Sum, class T>
WEFT_KERNEL Sum sum_neighbours(Colour colour, Index i, Index y, Index plane,
                               const Field<T>& other) {
  return sum_neighbours(colour, i, y, [&](Index at_i, Index at_y) {
    return static_cast<Sum>(other(at_i, at_y, plane));
  });
}

/// What a kernel sees of a Checkerboard. It is indexed by pixel.
template <class T>
struct CheckerField {
  Field<T> reds, blacks;

  WEFT_KERNEL const Field<T>& operator[](Colour colour) const {
    return colour == red ? reds : blacks;
  }

  WEFT_KERNEL T& operator()(Index x, Index y, Index plane = 0) const {
    return (*this)[colour_at(x, y)](x >> 1, y, plane);
  }
};

/// Rows are stored and processed in multiples of this many columns.
inline constexpr Index vector_width = 8;

/// The shape of a rank's grids on one level.
struct GridShape {
  Index width;
  Interval rows;  ///< The rows that the rank owns.
  Index halo;
  Index channels;

  /// Only allocates; see clear_margins().
  template <class T>
  [[nodiscard]] Grid<T> allocate(Arena& arena, Index planes) const {
    return {arena, width, rows, planes, halo};
  }
};

/// A grid for each colour.
template <class T>
struct Checkerboard : std::array<Grid<T>, 2> {
  Checkerboard() = default;

  /// Only allocates; see clear_margins().
  Checkerboard(Arena& arena, const GridShape& shape, Index planes)
      : std::array<Grid<T>, 2>{shape.allocate<T>(arena, planes), shape.allocate<T>(arena, planes)} {
  }

  operator CheckerField<T>() const { return {(*this)[red], (*this)[black]}; }

  template <Executor Ex>
  void clear_margins(Ex& ex) {
    for (Grid<T>& half : *this) half.clear_margins(ex);
  }

  template <Executor Ex>
  void zero(Ex& ex) {
    for (Grid<T>& half : *this) half.zero(ex);
  }
};

/// Zeroes the margins and halos of new grids or checkerboards, which stencils read.
template <Executor Ex, class... Grids>
void clear_margins(Ex& ex, Grids&... grids) {
  (grids.clear_margins(ex), ...);
}

}  // namespace weft::poisson
