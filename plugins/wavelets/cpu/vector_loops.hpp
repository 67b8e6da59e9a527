// The loops that a CPU spends its time in, for the instruction set that was chosen at run time.
#pragma once

#include <executors/cpu/simd.hpp>

#include <wavelets/filters/filter.hpp>

#include <array>
#include <span>

namespace weft::wavelets::cpu {

/// The address that results are stored at.
template <class T>
struct Destination {
  T* data = nullptr;
  /// Whether stores bypass the caches, which saves reading what they overwrite.
  bool streams = false;

  Destination operator+(Index offset) const { return {data + offset, streams}; }
};

/// Rows that will be read soon. The arithmetic loops prefetch them bit by bit, so that memory and
/// arithmetic work at the same time.
template <class T>
struct Prefetch {
  std::array<const T*, 3> rows{};
  int count = 0;
  Interval left;  ///< The part of each row that has not been prefetched yet.
};

/// No destination may overlap a source. Integers have only `filter_rows`, `deinterleave` and
/// `flush`.
template <class T>
struct VectorLoops {
  /// (first[i], second[i]) = filter(rows[0][i], rows[1][i], ...)
  void (*filter_rows)(const Filter<T>& filter, const T* const* rows, Index count,
                      Destination<T> first, Destination<T> second, Prefetch<T>& prefetch);

  /// Filters 2 * `pairs` columns into four rows: the even and the odd columns of the first result,
  /// and then those of the second.
  void (*filter_rows_deinterleaved)(const Filter<T>& filter, const T* const* rows, Index pairs,
                                    T* const* quarters, Prefetch<T>& prefetch);

  /// Filters into one row: first[0], second[0], first[1], ...
  void (*filter_rows_interleaved)(const Filter<T>& filter, const T* const* rows, Index count,
                                  Destination<T> both, Prefetch<T>& prefetch);

  void (*deinterleave)(const T* both, Index pairs, T* even, T* odd);

  /// These two apply a filter of two taps along both axes at once, between two rows of the signal
  /// and one row of each band.
  void (*analyse_blocks)(const Filter<T>& filter, const T* const* rows, Index blocks,
                         const Destination<T>* bands);
  void (*synthesise_blocks)(const Filter<T>& filter, const T* const* bands, Index blocks,
                            Destination<T> top, Destination<T> bottom);

  /// to[i] = weights[0] rows[0][i] + weights[1] rows[1][i] + ...
  void (*sum_rows)(std::span<const T> weights, const T* const* rows, Index count,
                   Destination<T> to);

  /// Deals `count` rounds of samples out to 2 or 4 `parts`. A sample has `inner` elements.
  void (*split)(const T* samples, Index count, int parts, Index inner, T* const* to);

  /// The reverse of `split`.
  void (*merge)(const T* const* from, Index count, int parts, Index inner, T* samples);

  /// Multiplies `count` complex numbers by i.
  void (*times_i)(const T* from, Index count, T* to);

  /// Lets other threads see what this one has streamed.
  void (*flush)();

  static VectorLoops with(Simd simd);
};

}  // namespace weft::wavelets::cpu
