// The arrays of the two methods that sweep. The constructors only allocate, so that memory.cpp can
// measure them.
#pragma once

#include <poisson/problem/decomposition.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace weft::poisson {

/// Rows are whole cache lines, the first of which begins at `first_column`, in the margin.
struct GridStorage {
  static constexpr Index line = 16;
  static constexpr Index first_column = -8;

  GridStorage(Arena& arena, const Region& region, const Decomposition& decomposition);

  GridShape shape;
  Checkerboard<float> weight, f;
  std::vector<Checkerboard<float>> u;  ///< One for each chain.
};

using Label = std::uint32_t;

struct alignas(16) Neighbours {
  Label up, down, left, right;
};

/// The channels of one unknown, side by side so that one vector holds them. RGB is padded to 4.
template <int lanes>
struct alignas(lanes * sizeof(float)) Channels {
  std::array<float, lanes> value;
};

/// The unknowns of one colour. The last five arrays are indexed by label.
template <int lanes>
struct UnknownList {
  Grid<Index> unknowns_before;  ///< For each pixel, the count of unknowns before it in row order.
  Buffer<Index> first_label;    ///< For each row, the label of its first unknown.
  Buffer<Interval> spans;       ///< For each row, the points that a sweep is launched on.
  Buffer<Neighbours> neighbours;
  Buffer<Label> run_lengths;
  Buffer<float> weight;
  Buffer<Channels<lanes>> f;
  std::vector<Buffer<Channels<lanes>>> u;  ///< One for each chain.
};

/// `lanes` is 1 for grey, and 4 for colour.
template <int lanes>
struct EquStorage {
  EquStorage(Arena& arena, const Region& region, const Decomposition& decomposition);

  std::array<UnknownList<lanes>, 2> lists;  ///< Indexed by colour.
};

extern template struct EquStorage<1>;
extern template struct EquStorage<4>;

}  // namespace weft::poisson
