// The loops that a CPU spends its time in, for the instruction set that was chosen at run time.
#pragma once

#include <executors/cpu/simd.hpp>

#include <wavelets/filters/filter.hpp>

#include <array>

namespace weft::wavelets::cpu {

/// Where results go.
template <class T>
struct Target {
  T* data = nullptr;
  bool streams = false;  ///< Past the caches, which saves reading what is to be overwritten.

  Target operator+(Index offset) const { return {data + offset, streams}; }
};

/// Rows that will be read soon. Fetching them bit by bit from within the arithmetic keeps the
/// memory busy all the time; without that, the two take turns.
template <class T>
struct Upcoming {
  std::array<const T*, 3> rows{};
  int count = 0;
  Interval left;  ///< To be fetched, in each row.
};

/// No target may overlap a source. Integers have only `across`, `unzip` and `flush`.
template <class T>
struct Vectors {
  /// (first[i], second[i]) = filter(rows[0][i], rows[1][i], ...)
  void (*across)(const Filter<T>& filter, const T* const* rows, Index count, Target<T> first,
                 Target<T> second, Upcoming<T>& upcoming);

  /// The same for 2 `pairs` columns, into the even and odd ones of the first, then of the second.
  void (*across_unzipped)(const Filter<T>& filter, const T* const* rows, Index pairs,
                          T* const* quarters, Upcoming<T>& upcoming);

  /// The same into first[0], second[0], first[1], ...
  void (*across_zipped)(const Filter<T>& filter, const T* const* rows, Index count, Target<T> both,
                        Upcoming<T>& upcoming);

  void (*unzip)(const T* both, Index pairs, T* even, T* odd);

  /// A filter of two taps along both axes at once, between two rows and a row of each band.
  void (*split_blocks)(const Filter<T>& filter, const T* const* rows, Index blocks,
                       const Target<T>* bands);
  void (*merge_blocks)(const Filter<T>& filter, const T* const* bands, Index blocks, Target<T> top,
                       Target<T> bottom);

  /// Lets other threads see what this one has streamed.
  void (*flush)();

  static Vectors with(Simd simd);
};

}  // namespace weft::wavelets::cpu
