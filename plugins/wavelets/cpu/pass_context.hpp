// What the threads of one pass have in common: its levels, its filter and its vector loops.
#pragma once

#include <weft/sdk/memory/arena.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/cpu/vector_loops.hpp>

namespace weft::wavelets::cpu {

/// An index along each of a level's batches and axes.
struct BandIndex {
  std::array<Index, 3> batch{}, along{};
};

template <class T>
struct PassContext {
  Arena& arena;
  std::span<const Level> levels;
  Filter<T> filter;
  VectorLoops<T> loops;
  bool streams;     ///< Whether the results are too large to be worth keeping in the caches.
  bool prefetches;  ///< Whether the input is too large to be in a core's own caches.
  bool is_dry_run;

  [[nodiscard]] int depth() const { return static_cast<int>(levels.size()); }

  [[nodiscard]] Destination<T> at(const BandView& band, const BandIndex& place) const {
    Index offset = 0;
    for (int a = 0; a < 3; ++a) {
      offset += place.batch[a] * band.batch_steps[a] + place.along[a] * band.steps[a];
    }
    return {band.as<T>() + offset, streams};
  }

  /// The offset in the signal of index i of its first axis.
  [[nodiscard]] Index signal_offset(Index batch, Index i) const {
    return (batch * levels[0].axes[0].samples + i) * levels[0].slice_size(0);
  }

  [[nodiscard]] Destination<T> signal(Index batch, Index i) const {
    return {static_cast<T*>(levels[0].signal) + signal_offset(batch, i), streams};
  }

  [[nodiscard]] bool converts() const {
    const weft_dtype type = levels[0].signal_type;
    return type.code != dtype_of<T>().code || type.bits != dtype_of<T>().bits;
  }

  /// A part of the signal as T. If the signal has another type, it is converted into `spare`.
  const T* read(Index batch, Interval part, T* spare) const {
    if (!converts()) return signal(batch, part.begin).data;
    convert_run(levels[0].signal, levels[0].signal_type, signal_offset(batch, part.begin), spare,
                dtype_of<T>(), part.size() * levels[0].slice_size(0));
    return spare;
  }

  /// Whether the last axis is filtered by a LineTransform. A single axis whose samples have many
  /// elements is filtered as rows instead.
  [[nodiscard]] bool has_lines() const { return levels[0].rank > 1 || levels[0].inner < 16; }

  /// The number of elements at one index of the second of three axes.
  [[nodiscard]] Index middle_size() const {
    return levels[0].rank == 3 ? levels[0].slice_size(1) : 0;
  }

  /// Whether the level is a Haar transform of whole 2x2 blocks of adjacent elements.
  [[nodiscard]] bool has_blocks(const Level& level) const {
    return filter.length == 2 && level.is_planar() && level.inner == 1 &&
           level.axes[1].samples % 2 == 0;
  }

  /// The coefficients of level l that a thread writes, given its part of the coarsest level. The
  /// windows of that part cover them, so the thread computes them anyway, and no other thread
  /// writes them.
  [[nodiscard]] Interval owned_at(int l, Interval coarsest) const {
    const Index times = Index{1} << (depth() - 1 - l);
    return Interval{coarsest.begin * times, coarsest.end * times} &
           Interval{0, levels[l].axes[0].lows};
  }
};

/// Rows of scratch memory. They start on cache lines, and never a power of two apart.
template <class T>
class ScratchRows {
 public:
  [[gnu::noinline]] ScratchRows(Arena& arena, Index count, Index size)
      : pitch_(round_up(size, 32) + 16), memory_(arena, count * pitch_) {}

  T* operator[](Index row) const { return memory_.data() + row * pitch_; }

 private:
  Index pitch_;
  Buffer<T> memory_;
};

}  // namespace weft::wavelets::cpu
