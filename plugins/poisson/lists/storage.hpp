// The arrays of multigrid on lists. The constructors only allocate, so that they can be measured.
#pragma once

#include <numerics/linear/conjugate_gradient.hpp>
#include <poisson/lists/hierarchy.hpp>
#include <poisson/lists/lanes.hpp>
#include <poisson/masks/device_sets.hpp>

#include <array>

namespace weft::poisson {

/// A node's row of its level's operator. It has 4 neighbours on level 0, and 8 on the others.
template <int count>
struct Row {
  std::array<Node, count> neighbours;
  std::array<float, count> couplings;
  float diagonal;
  float weight;  ///< Of a sweep. It is 0 on the interface.

  /// The place of the neighbour (dx, dy) in the arrays, or -1 if the row has none there.
  WEFT_KERNEL static constexpr int slot(int dx, int dy) {
    const int in_block = 3 * (dy + 1) + dx + 1;
    if (in_block == 4 || (count == 4 && in_block % 2 == 0)) return -1;
    return count == 4 ? in_block / 2 : in_block - in_block / 5;
  }
};

/// The leaves of a node's own level that touch it. The operator of the whole problem is the sum of
/// the leaves' operators.
struct Leaves {
  static constexpr std::uint8_t all_four = 0b1111;

  std::uint8_t corners;  ///< Bit 2j + i is set for the cell (x - 1 + i, y - 1 + j).
  std::uint8_t level;
  std::uint8_t free_sides;  ///< On level 0, the neighbours that take no part.

  /// Those that also touch the neighbour (dx, dy). With 0, 0 it is all of them.
  [[nodiscard]] WEFT_KERNEL int count(int dx, int dy) const {
    const int columns = dx == 0 ? 0b1111 : (dx < 0 ? 0b0101 : 0b1010);
    const int rows = dy == 0 ? 0b1111 : (dy < 0 ? 0b0011 : 0b1100);
    const int shared = corners & columns & rows;
    return static_cast<int>(0x4332'3221'3221'2110 >> 4 * shared & 7);  // A table of the bits set.
  }

  /// The pixels that the node stands for in them.
  [[nodiscard]] WEFT_KERNEL float area() const {
    return static_cast<float>(count(0, 0)) / 4 * static_cast<float>(Index{1} << 2 * level);
  }

  /// The five-point energy of a bilinear function on a cell of side h is the sum of
  /// g (difference)^2 over the cell's two diagonals and (1/2 - g) (difference)^2 over its four
  /// sides, with g = (1 - 1/h^2) / 3. This is that weight for the neighbour (dx, dy), over all the
  /// leaves.
  [[nodiscard]] WEFT_KERNEL float conductance(int dx, int dy) const {
    const float g = (1 - 1 / static_cast<float>(Index{1} << 2 * level)) / 3;
    return static_cast<float>(count(dx, dy)) * (dx != 0 && dy != 0 ? g : 0.5F - g);
  }
};

/// An array with an element for each node from `first` on.
template <class T>
struct NodeArray {
  T* data;
  Index first;

  WEFT_KERNEL T& operator[](Index node) const { return data[node - first]; }
};

template <class T>
class NodeBuffer {
 public:
  NodeBuffer(Arena& arena, Interval nodes) : buffer_(arena, nodes.size()), first_(nodes.begin) {}

  operator NodeArray<T>() const { return {buffer_.data(), first_}; }

 private:
  Buffer<T> buffer_;
  Index first_;
};

using Parents = std::array<Node, 4>;   ///< A node is interpolated as their mean. They may repeat.
using Children = std::array<Node, 9>;  ///< The 3x3 nodes of the finer level, in row order.

/// The levels' operators, and the vectors of the V-cycle.
struct CycleStorage {
  CycleStorage(Arena& arena, const Hierarchy& hierarchy, bool shares_host_memory);

  DeviceSets sets;  ///< The three sets of each level, in turn.
  NodeBuffer<Row<4>> fine_rows;
  NodeBuffer<Row<8>> coarse_rows;
  NodeBuffer<Leaves> leaves;
  NodeBuffer<Parents> parents;
  NodeBuffer<Children> children;
  Buffer<Lanes<float>> b, e, z;
};

/// The vectors of conjugate gradients. `q` is A p.
template <class Real>
struct VectorStorage {
  VectorStorage(Arena& arena, Index nodes)
      : u(arena, nodes), r(arena, nodes), q(arena, nodes), p(arena, nodes), state(arena, 1) {}

  Buffer<Lanes<Real>> u, r, q;
  Buffer<Lanes<float>> p;
  Buffer<linear::CgState> state;
};

/// As rehearse_box_solve().
void rehearse_list_solve(Arena& arena, const Hierarchy& hierarchy, bool shares_host_memory,
                         Index output_bytes);

}  // namespace weft::poisson
