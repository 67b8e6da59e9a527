// Red-black storage. A pixel is red where x + y is even, and all four of its neighbours have the
// other colour. Each colour is a grid of its own, half as wide, in which pixel (x, y) has column
// i = x / 2. A pass over one colour then uses every byte that it loads, and whole vectors.
#pragma once

#include <weft/sdk/ranks/slab.hpp>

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
WEFT_KERNEL auto sum_around(Colour colour, Index i, Index y, const At& at) {
  const Index right = i + parity(colour, y);
  return (at(i, y - 1) + at(i, y + 1)) + (at(right - 1, y) + at(right, y));
}

/// The same for one plane of a field, in the precision of `Sum`.
template <class Sum, class T>
WEFT_KERNEL Sum sum_around(Colour colour, Index i, Index y, Index plane, const Field<T>& other) {
  return sum_around(colour, i, y, [&](Index at_i, Index at_y) {
    return static_cast<Sum>(other(at_i, at_y, plane));
  });
}

/// What a kernel sees of both colours, by pixel.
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

template <class T>
struct Checkerboard : std::array<Grid<T>, 2> {
  Checkerboard() = default;

  template <Executor Ex>
  Checkerboard(const Slab<Ex>& slab, Index planes)
      : std::array<Grid<T>, 2>{slab.template grid<T>(planes), slab.template grid<T>(planes)} {}

  operator CheckerField<T>() const { return {(*this)[red], (*this)[black]}; }
};

}  // namespace weft::poisson
