// The kernels that sort particles by cell, and find the run of particles in each cell.
#pragma once

#include <flip/grid/fields.hpp>
#include <flip/particles/particle_view.hpp>

namespace weft::flip::kernels {

struct CellKeys {
  Lattice lattice;
  ParticleView particles;
  std::uint32_t *keys, *order;
  std::uint32_t beyond;  // A key above that of every cell.

  WEFT_KERNEL void operator()(Index p) const {
    const std::uint32_t cell = lattice.cell_of(particles.position(p));
    keys[p] = particles.is_removed(p) ? beyond : cell;
    order[p] = static_cast<std::uint32_t>(p);
  }
};

struct Permute {
  const float* from;
  const std::uint32_t* order;
  float* to;

  WEFT_KERNEL void operator()(Index p) const { to[p] = from[order[p]]; }
};

/// The first and the last particle of each cell, and of each line, record where its run begins and
/// ends.
struct MarkRuns {
  Lattice lattice;
  const std::uint32_t* keys;
  Index count;
  Run* cells;  // May be null.
  Run* lines;  // `lines` and `spans` start with the first stored line.
  Interval* spans;

  WEFT_KERNEL void operator()(Index p) const {
    const std::uint32_t key = keys[p];
    const std::uint32_t before = p > 0 ? keys[p - 1] : 0;
    const std::uint32_t after = p + 1 < count ? keys[p + 1] : ~0U;
    const auto pitch = static_cast<std::uint32_t>(lattice.pitch);
    if (before != key) {
      if (cells != nullptr) cells[key].begin = static_cast<std::uint32_t>(p);
      if (before < key - key % pitch) {
        lines[key / pitch].begin = static_cast<std::uint32_t>(p);
        spans[key / pitch].begin = key % pitch;
      }
    }
    if (after != key) {
      if (cells != nullptr) cells[key].end = static_cast<std::uint32_t>(p + 1);
      if (after >= key - key % pitch + pitch) {
        lines[key / pitch].end = static_cast<std::uint32_t>(p + 1);
        spans[key / pitch].end = key % pitch + 1;
      }
    }
  }
};

/// Counts the sorted particles before each of the three planes at either end of a slab, by binary
/// search.
struct CountBeforePlane {
  const float* z;
  Index count;
  Interval slab;

  WEFT_KERNEL double operator()(Index /*x*/, Index which, Index /*plane*/) const {
    const Index plane = (which < 3 ? slab.begin : slab.end) + which % 3 - 1;
    Interval left{0, count};
    while (!left.empty()) {
      const Index middle = (left.begin + left.end) / 2;
      left = z[middle] < static_cast<float>(plane) ? Interval{middle + 1, left.end}
                                                   : Interval{left.begin, middle};
    }
    return static_cast<double>(left.begin);
  }
};

}  // namespace weft::flip::kernels
