// What the threads of one pass share.
#pragma once

#include <weft/sdk/memory/arena.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/cpu/vectors.hpp>

namespace weft::wavelets::cpu {

/// An index along each of a level's batches and axes.
struct Place {
  std::array<Index, 3> batch{}, along{};
};

template <class T>
struct Job {
  Arena& arena;
  std::span<const Level> levels;
  Filter<T> filter;
  Vectors<T> vectors;
  bool streams;  ///< Whether the results are too large to be worth keeping in the caches.

  [[nodiscard]] int depth() const { return static_cast<int>(levels.size()); }

  [[nodiscard]] Target<T> at(const View& band, const Place& place) const {
    Index offset = 0;
    for (int a = 0; a < 3; ++a) {
      offset += place.batch[a] * band.batch_steps[a] + place.along[a] * band.steps[a];
    }
    return {band.as<T>() + offset, streams};
  }

  /// Where the signal is, from index i of its first axis on.
  [[nodiscard]] Index signal_offset(Index batch, Index i) const {
    return (batch * levels[0].axes[0].samples + i) * levels[0].slice_size(0);
  }

  [[nodiscard]] Target<T> signal(Index batch, Index i) const {
    return {static_cast<T*>(levels[0].signal) + signal_offset(batch, i), streams};
  }

  [[nodiscard]] bool converts() const {
    const weft_dtype type = levels[0].signal_type;
    return type.code != dtype_of<T>().code || type.bits != dtype_of<T>().bits;
  }

  /// A part of the signal as T, which is put in `spare` if it has another type.
  const T* read(Index batch, Interval part, T* spare) const {
    if (!converts()) return signal(batch, part.begin).data;
    convert_run(levels[0].signal, levels[0].signal_type, signal_offset(batch, part.begin), spare,
                dtype_of<T>(), part.size() * levels[0].slice_size(0));
    return spare;
  }

  /// One axis with many numbers to a sample is worked on as rows alone.
  [[nodiscard]] bool has_lines() const { return levels[0].rank > 1 || levels[0].inner < 16; }

  /// The numbers for one index of the second of three axes.
  [[nodiscard]] Index middle_size() const {
    return levels[0].rank == 3 ? levels[0].slice_size(1) : 0;
  }

  /// Whether 2x2 blocks of neighbouring numbers make up the level's rows.
  [[nodiscard]] bool has_blocks(const Level& level) const {
    return filter.length == 2 && level.is_planar() && level.inner == 1 &&
           level.axes[1].samples % 2 == 0;
  }

  /// At level l, what goes with a thread's part of the coarsest. The windows of the one cover the
  /// other, so each coefficient is written by just one thread, which had to make it anyway.
  [[nodiscard]] Interval share(int l, Interval coarsest) const {
    const Index times = Index{1} << (depth() - 1 - l);
    return Interval{coarsest.begin * times, coarsest.end * times} &
           Interval{0, levels[l].axes[0].lows};
  }
};

/// Rows of scratch memory. They start on cache lines, and never a power of two apart.
template <class T>
class Rows {
 public:
  Rows(Arena& arena, Index count, Index size)
      : pitch_(round_up(size, 32) + 16), memory_(arena, count * pitch_) {}

  T* operator[](Index row) const { return memory_.data() + row * pitch_; }

 private:
  Index pitch_;
  Buffer<T> memory_;
};

}  // namespace weft::wavelets::cpu
