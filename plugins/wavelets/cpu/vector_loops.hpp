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

  /// The elements between the start of a cache line and this address.
  [[nodiscard]] Index past_line() const {
    return static_cast<Index>(reinterpret_cast<std::uintptr_t>(data) % 64 / sizeof(T));
  }
};

/// A queue of rows that will be read soon. The arithmetic loops prefetch them bit by bit, so that
/// memory and arithmetic work at the same time.
template <class T>
class Prefetch {
 public:
  /// If the queue is full, its oldest row is dropped.
  void add(const T* row, Index size) {
    if (added_ - started_ == waiting_.size()) ++started_;
    waiting_[added_++ % waiting_.size()] = std::span(row, size);
  }

  template <Index numbers>
  [[gnu::always_inline]] void advance() {
    if (done_ >= current_.size()) {
      if (started_ == added_) return;
      current_ = waiting_[started_++ % waiting_.size()];
      done_ = 0;
    }
    WEFT_UNROLL
    for (Index i = 0; i < numbers; i += 64 / sizeof(T))
      __builtin_prefetch(current_.data() + done_ + i, 0, 2);
    done_ += numbers;
  }

 private:
  std::array<std::span<const T>, 16> waiting_;
  std::size_t added_ = 0, started_ = 0;
  std::span<const T> current_;
  std::size_t done_ = 0;
};

/// A row, and its weight in each of two sums. A sum that leaves it out is not affected by its NaNs.
template <class T>
struct Addend {
  const T* row;
  std::array<T, 2> weights;
  std::array<bool, 2> is_in{true, true};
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

  /// Two weighted sums of rows, added in their order. A null destination is left out.
  void (*sum_rows)(std::span<const Addend<T>> addends, Index count, Destination<T> first,
                   Destination<T> second, Prefetch<T>& prefetch);

  /// Deals `count` rounds of samples out to 2 or 4 `parts`. A sample has `inner` elements.
  void (*split)(const T* samples, Index count, int parts, Index inner, T* const* to);

  /// The reverse of `split`.
  void (*merge)(const T* const* from, Index count, int parts, Index inner, T* samples);

  /// QuadsToComplex and ComplexToQuads, on one row of `count` quads.
  void (*quads_to_complex)(const T* top, const T* bottom, Index count, Destination<T> first,
                           Destination<T> second);
  void (*complex_to_quads)(const T* first, const T* second, Index count, T* top, T* bottom);

  /// Lets other threads see what this one has streamed.
  void (*flush)();

  static VectorLoops with(Simd simd);
};

}  // namespace weft::wavelets::cpu
