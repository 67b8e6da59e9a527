// Highway compiles this file once for each instruction set. Products and sums are never fused, so
// that every set, and every GPU, rounds alike.
#include <wavelets/cpu/vector_loops.hpp>

#include <wavelets/kernels/linear.hpp>

#include <algorithm>
#include <array>

#include <executors/cpu/highway_options.hpp>

#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_AVX3_DL | WEFT_SIZELESS_TARGETS)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wavelets/cpu/vector_loops.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::wavelets::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Operations on vectors of `lanes` elements.
template <class T, Index lanes>
struct Lanes {
  static constexpr hn::FixedTag<T, lanes> tag{};
  using Vector = hn::Vec<hn::FixedTag<T, lanes>>;
  using Two = Pair<Vector>;

  static HWY_INLINE Vector load(const T* from) { return hn::LoadU(tag, from); }

  static HWY_INLINE Two deinterleave(Vector lower, Vector upper) {
    if constexpr (lanes == 1) {
      return {lower, upper};
    } else {
      // Unqualified, as the scalar target does not declare them.
      return {ConcatEven(tag, upper, lower), ConcatOdd(tag, upper, lower)};
    }
  }

  static HWY_INLINE Two load_deinterleaved(const T* from) {
    return deinterleave(load(from), load(from + lanes));
  }

  static HWY_INLINE void store(Vector vector, Destination<T> to) {
    if constexpr (lanes > 1) {
      if (to.streams) return hn::Stream(vector, tag, to.data);
    }
    hn::StoreU(vector, tag, to.data);
  }

  /// Fills one destination before the other, so that a streamed cache line is completed at once.
  template <std::size_t vectors>
  static HWY_INLINE void store_apart(const std::array<Two, vectors>& twos, Destination<T> first,
                                     Destination<T> second) {
    WEFT_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) store(twos[v].first, first + v * lanes);
    WEFT_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) store(twos[v].second, second + v * lanes);
  }

  static HWY_INLINE void store_interleaved(Vector even, Vector odd, Destination<T> to) {
#ifdef __aarch64__
    // GCC 12 never finishes optimising the interleaving store.
    if constexpr (lanes == 1) {
      store(even, to);
      store(odd, to + 1);
    } else {
      store(hn::InterleaveLower(tag, even, odd), to);
      store(hn::InterleaveUpper(tag, even, odd), to + lanes);
    }
#else
    alignas(64) std::array<T, 2 * lanes> both;
    hn::StoreInterleaved2(even, odd, tag, both.data());
    store(load(both.data()), to);
    store(load(both.data() + lanes), to + lanes);
#endif
  }

  static HWY_INLINE Two multiply(const T* taps, Vector x) {
#if defined(__x86_64__) && !defined(__clang__)
    // Keeps x in a register. GCC would reload it, unaligned, for each product.
    asm("" : "+v"(x.raw));
#endif
    return {hn::Mul(hn::Set(tag, taps[0]), x), hn::Mul(hn::Set(tag, taps[1]), x)};
  }

  static HWY_INLINE Two add(Two a, Two b) {
    return {hn::Add(a.first, b.first), hn::Add(a.second, b.second)};
  }

  static HWY_INLINE Two two_taps(const T* taps, Vector a, Vector b) {
    return add(multiply(taps, a), multiply(taps + 2, b));
  }
};

/// Calls loop.run<lanes, vectors>(i, targets...) to cover `count` elements. Stores are streamed
/// only to the whole cache lines of a target that starts on one.
template <class T, int vectors, class Loop, class... Targets>
HWY_INLINE void for_each_vector(const Loop& loop, Index count, Targets... targets) {
  constexpr Index lanes = hn::MaxLanes(hn::CappedTag<T, 64 / sizeof(T)>());
  ((targets.streams &= targets.past_line() == 0), ...);
  Index i = 0;
  for (; i + vectors * lanes <= count; i += vectors * lanes) {
    loop.template run<lanes, vectors>(i, targets...);
  }
  // The last vector overlaps the one before it.
  for (; i < count && count >= lanes; i += lanes) {
    loop.template run<lanes, 1>(lesser(i, count - lanes), Destination<T>{targets.data}...);
  }
  for (; i < count; ++i) loop.template run<1, 1>(i, Destination<T>{targets.data}...);
}

/// A loop prefetches this many vectors for each four that it computes. With only four, it would
/// fall behind, since the ends of rows prefetch nothing.
inline constexpr Index prefetched_vectors = 6;

/// Filters down columns. Each pair of results takes F loads and 4 F - 2 operations.
template <class T>
struct FilterRows {
  Filter<T> filter;
  const T* const* rows;
  Prefetch<T>& prefetch;

  template <Index lanes, int vectors>
  [[nodiscard]] HWY_INLINE auto sums_at(Index i) const {
    using S = Lanes<T, lanes>;
    if constexpr (vectors == 4) prefetch.template advance<prefetched_vectors * lanes>();
    std::array<typename S::Two, vectors> sums;
    WEFT_UNROLL
    for (int v = 0; v < vectors; ++v)
      sums[v] = S::multiply(filter.taps, S::load(rows[0] + i + v * lanes));
    for (int j = 1; j < filter.length; ++j) {
      const T* row = rows[j] + i;
      WEFT_UNROLL
      for (int v = 0; v < vectors; ++v)
        sums[v] = S::add(sums[v], S::multiply(filter.taps + 2 * j, S::load(row + v * lanes)));
    }
    return sums;
  }

  template <Index lanes, int vectors>
  HWY_INLINE void run(Index i, Destination<T> first, Destination<T> second) const {
    Lanes<T, lanes>::store_apart(sums_at<lanes, vectors>(i), first + i, second + i);
  }

  template <Index lanes, int vectors>
  HWY_INLINE void run(Index i, Destination<T> both) const {
    const auto sums = sums_at<lanes, vectors>(i);
    WEFT_UNROLL
    for (int v = 0; v < vectors; ++v)
      Lanes<T, lanes>::store_interleaved(sums[v].first, sums[v].second, both + 2 * (i + v * lanes));
  }

  template <Index lanes, int vectors>
  HWY_INLINE void run(Index i, Destination<T> first_even, Destination<T> first_odd,
                      Destination<T> second_even, Destination<T> second_odd) const {
    using S = Lanes<T, lanes>;
    const auto sums = sums_at<lanes, 2 * vectors>(2 * i);
    WEFT_UNROLL
    for (int v = 0; v < vectors; ++v, i += lanes) {
      const auto first = S::deinterleave(sums[2 * v].first, sums[2 * v + 1].first);
      const auto second = S::deinterleave(sums[2 * v].second, sums[2 * v + 1].second);
      S::store(first.first, first_even + i);
      S::store(first.second, first_odd + i);
      S::store(second.first, second_even + i);
      S::store(second.second, second_odd + i);
    }
  }
};

/// first[i] = sum over the addends of  weights[0] row[i],  and `second` likewise. One load serves
/// both.
template <class T>
struct SumRows {
  std::span<const Addend<T>> addends;
  Prefetch<T>& prefetch;

  template <Index lanes, int vectors>
  HWY_INLINE void run(Index i, Destination<T> first, Destination<T> second) const {
    using S = Lanes<T, lanes>;
    using Vectors = std::array<typename S::Vector, vectors>;
    if constexpr (vectors == 4) prefetch.template advance<prefetched_vectors * lanes>();
    std::array<Vectors, 2> sums;
    WEFT_UNROLL
    for (int v = 0; v < vectors; ++v)
      sums[0][v] = sums[1][v] = hn::Set(S::tag, -T{0});  // Adding to -0 changes no bit.
    for (const Addend<T>& addend : addends) {
      Vectors x;
      WEFT_UNROLL
      for (int v = 0; v < vectors; ++v) x[v] = S::load(addend.row + i + v * lanes);
      WEFT_UNROLL
      for (int which = 0; which < 2; ++which) {
        if (!addend.is_in[which]) continue;
        const auto weight = hn::Set(S::tag, addend.weights[which]);
        WEFT_UNROLL
        for (int v = 0; v < vectors; ++v)
          sums[which][v] = hn::Add(sums[which][v], hn::Mul(weight, x[v]));
      }
    }
    WEFT_UNROLL
    for (int which = 0; which < 2; ++which) {
      const Destination<T> to = which == 0 ? first : second;
      if (to.data == nullptr) continue;
      WEFT_UNROLL
      for (int v = 0; v < vectors; ++v) S::store(sums[which][v], to + (i + v * lanes));
    }
  }
};

///   a  b        first  = ((a - d) + i (b + c)) / sqrt 2
///   c  d        second = ((a + d) + i (b - c)) / sqrt 2
template <class T>
struct CombineQuads {
  const T *top, *bottom;

  template <Index lanes, int>
  HWY_INLINE void run(Index i, Destination<T> first, Destination<T> second) const {
    using S = Lanes<T, lanes>;
    const auto scaled = [](const T* from) HWY_ATTR {
      const auto scale = hn::Set(S::tag, static_cast<T>(root_half));
      return S::deinterleave(hn::Mul(scale, S::load(from)), hn::Mul(scale, S::load(from + lanes)));
    };
    const auto [a, b] = scaled(top + 2 * i);
    const auto [c, d] = scaled(bottom + 2 * i);
    S::store_interleaved(hn::Sub(a, d), hn::Add(b, c), first + 2 * i);
    S::store_interleaved(hn::Add(a, d), hn::Sub(b, c), second + 2 * i);
  }
};

template <class T>
struct DealToFour {
  const T* samples;

  template <Index lanes, int>
  HWY_INLINE void run(Index i, Destination<T> first, Destination<T> second, Destination<T> third,
                      Destination<T> fourth) const {
    using S = Lanes<T, lanes>;
    const auto lower = S::load_deinterleaved(samples + 4 * i);
    const auto upper = S::load_deinterleaved(samples + 4 * i + 2 * lanes);
    S::store_apart(std::array{S::deinterleave(lower.first, upper.first)}, first + i, third + i);
    S::store_apart(std::array{S::deinterleave(lower.second, upper.second)}, second + i, fourth + i);
  }
};

template <class T>
struct Deinterleave {
  const T* both;

  template <Index lanes, int>
  HWY_INLINE void run(Index i, Destination<T> even, Destination<T> odd) const {
    using S = Lanes<T, lanes>;
    const auto two = S::load_deinterleaved(both + 2 * i);
    S::store(two.first, even + i);
    S::store(two.second, odd + i);
  }
};

template <class T>
struct AnalyseBlocks {
  std::array<T, 4> taps;
  const T *top, *bottom;

  template <Index lanes, int vectors>
  HWY_INLINE void run(Index i, Destination<T> aa, Destination<T> ad, Destination<T> da,
                      Destination<T> dd) const {
    using S = Lanes<T, lanes>;
    std::array<typename S::Two, vectors> low;
    std::array<typename S::Two, vectors> high;
    WEFT_UNROLL
    for (int v = 0; v < vectors; ++v) {
      const auto above = S::load_deinterleaved(top + 2 * (i + v * lanes));
      const auto below = S::load_deinterleaved(bottom + 2 * (i + v * lanes));
      const auto left = S::two_taps(taps.data(), above.first, below.first);
      const auto right = S::two_taps(taps.data(), above.second, below.second);
      low[v] = S::two_taps(taps.data(), left.first, right.first);
      high[v] = S::two_taps(taps.data(), left.second, right.second);
    }
    S::store_apart(low, aa + i, ad + i);
    S::store_apart(high, da + i, dd + i);
  }
};

template <class T>
struct SynthesiseBlocks {
  std::array<T, 4> taps;
  const T *aa, *ad, *da, *dd;

  template <Index lanes, int>
  HWY_INLINE void run(Index i, Destination<T> top, Destination<T> bottom) const {
    using S = Lanes<T, lanes>;
    const auto low = S::two_taps(taps.data(), S::load(aa + i), S::load(ad + i));
    const auto high = S::two_taps(taps.data(), S::load(da + i), S::load(dd + i));
    const auto left = S::two_taps(taps.data(), low.first, high.first);
    const auto right = S::two_taps(taps.data(), low.second, high.second);
    S::store_interleaved(left.first, right.first, top + 2 * i);
    S::store_interleaved(left.second, right.second, bottom + 2 * i);
  }
};

template <class T>
void filter_rows(const Filter<T>& filter, const T* const* rows, Index count, Destination<T> first,
                 Destination<T> second, [[maybe_unused]] Prefetch<T>& prefetch) {
  if constexpr (std::is_floating_point_v<T>) {
    for_each_vector<T, 4>(FilterRows<T>{filter, rows, prefetch}, count, first, second);
  } else {  // The compiler vectorises the lifting steps as they stand.
    const std::array window{rows[0], rows[1], rows[2], rows[3], rows[4], rows[5]};
    const Filter<T> lifting = filter;
    WEFT_VECTORISE
    for (Index i = 0; i < count; ++i) {
      const Pair<T> pair = lifting([&](int j) { return window[j][i]; });
      first.data[i] = pair.first;
      second.data[i] = pair.second;
    }
  }
}

template <class T>
void deinterleave(const T* both, Index pairs, T* even, T* odd) {
  for_each_vector<T, 1>(Deinterleave<T>{both}, pairs, Destination<T>{even}, Destination<T>{odd});
}

template <class T>
void filter_rows_deinterleaved(const Filter<T>& filter, const T* const* rows, Index pairs,
                               T* const* quarters, Prefetch<T>& prefetch) {
  for_each_vector<T, 2>(FilterRows<T>{filter, rows, prefetch}, pairs, Destination<T>{quarters[0]},
                        Destination<T>{quarters[1]}, Destination<T>{quarters[2]},
                        Destination<T>{quarters[3]});
}

template <class T>
void filter_rows_interleaved(const Filter<T>& filter, const T* const* rows, Index count,
                             Destination<T> both, Prefetch<T>& prefetch) {
  for_each_vector<T, 4>(FilterRows<T>{filter, rows, prefetch}, count, both);
}

template <class T>
void analyse_blocks(const Filter<T>& filter, const T* const* rows, Index blocks,
                    const Destination<T>* bands) {
  const T* taps = filter.taps;
  for_each_vector<T, 2>(AnalyseBlocks<T>{{taps[0], taps[1], taps[2], taps[3]}, rows[0], rows[1]},
                        blocks, bands[0], bands[1], bands[2], bands[3]);
}

template <class T>
void synthesise_blocks(const Filter<T>& filter, const T* const* bands, Index blocks,
                       Destination<T> top, Destination<T> bottom) {
  const T* taps = filter.taps;
  for_each_vector<T, 1>(
      SynthesiseBlocks<T>{
          {taps[0], taps[1], taps[2], taps[3]}, bands[0], bands[1], bands[2], bands[3]},
      blocks, top, bottom);
}

template <class T>
void sum_rows(std::span<const Addend<T>> addends, Index count, Destination<T> first,
              Destination<T> second, Prefetch<T>& prefetch) {
  for_each_vector<T, 4>(SumRows<T>{addends, prefetch}, count, first, second);
}

template <class T>
void split(const T* samples, Index count, int parts, Index inner, T* const* to) {
  using To = Destination<T>;
  if (inner == 1 && parts == 2) return deinterleave(samples, count, to[0], to[1]);
  if (inner == 1) {
    return for_each_vector<T, 1>(DealToFour<T>{samples}, count, To{to[0]}, To{to[1]}, To{to[2]},
                                 To{to[3]});
  }
  for (int part = 0; part < parts; ++part) {
    for (Index c = 0; c < inner; ++c) {
      WEFT_ROLLED
      for (Index i = 0; i < count; ++i)
        to[part][i * inner + c] = samples[(i * parts + part) * inner + c];
    }
  }
}

template <int parts, class T>
void interleave(const T* const* from, Index count, T* samples) {
  std::array<const T*, parts> rows;
  std::copy_n(from, parts, rows.begin());
  WEFT_VECTORISE
  for (Index i = 0; i < count; ++i) {
    WEFT_UNROLL
    for (int part = 0; part < parts; ++part) samples[i * parts + part] = rows[part][i];
  }
}

template <class T>
void merge(const T* const* from, Index count, int parts, Index inner, T* samples) {
  if (inner == 1) return (parts == 2 ? interleave<2, T> : interleave<4, T>)(from, count, samples);
  for (int part = 0; part < parts; ++part) {
    for (Index c = 0; c < inner; ++c) {
      WEFT_ROLLED
      for (Index i = 0; i < count; ++i)
        samples[(i * parts + part) * inner + c] = from[part][i * inner + c];
    }
  }
}

template <class T>
void quads_to_complex(const T* top, const T* bottom, Index count, Destination<T> first,
                      Destination<T> second) {
  for_each_vector<T, 1>(CombineQuads<T>{top, bottom}, count, first, second);
}

template <class T>
void complex_to_quads(const T* __restrict first, const T* __restrict second, Index count,
                      T* __restrict top, T* __restrict bottom) {
  for (Index z = 0; z < 2 * count; z += 2) make_quad(first + z, second + z, top + z, bottom + z, 1);
}

template <class T>
VectorLoops<T> table() {
  if constexpr (std::is_floating_point_v<T>) {
    return {filter_rows<T>,
            filter_rows_deinterleaved<T>,
            filter_rows_interleaved<T>,
            deinterleave<T>,
            analyse_blocks<T>,
            synthesise_blocks<T>,
            sum_rows<T>,
            split<T>,
            merge<T>,
            quads_to_complex<T>,
            complex_to_quads<T>,
            hwy::FlushStream};
  } else {
    VectorLoops<T> loops{};
    loops.filter_rows = filter_rows<T>;
    loops.deinterleave = deinterleave<T>;
    loops.flush = hwy::FlushStream;
    return loops;
  }
}

}  // namespace weft::wavelets::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::wavelets::cpu {

template <class T>
VectorLoops<T> VectorLoops<T>::with([[maybe_unused]] Simd simd) {
#if HWY_TARGETS & HWY_AVX3
  if (simd >= Simd::avx512) return N_AVX3::table<T>();
#endif
#if HWY_TARGETS & HWY_AVX2
  if (simd >= Simd::avx2) return N_AVX2::table<T>();
#endif
#if HWY_TARGETS & HWY_SSSE3  // Highway has nothing for plain SSE2.
  if (__builtin_cpu_supports("ssse3")) return N_SSSE3::table<T>();
#endif
  return HWY_STATIC_DISPATCH(table<T>)();
}

template struct VectorLoops<float>;
template struct VectorLoops<double>;
template struct VectorLoops<std::int32_t>;

}  // namespace weft::wavelets::cpu
#endif
