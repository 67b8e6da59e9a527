// Highway compiles this file once for each instruction set. Products and sums are never fused, so
// that every set, and every GPU, rounds alike.
#include <wavelets/cpu/vectors.hpp>

#include <array>

#include <executors/cpu/highway_options.hpp>

#define HWY_DISABLED_TARGETS (HWY_SSE4 | HWY_AVX3_DL | WEFT_SIZELESS_TARGETS)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wavelets/cpu/vectors.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::wavelets::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// `lanes` neighbouring numbers at a time.
template <class T, Index lanes>
struct Step {
  static constexpr hn::FixedTag<T, lanes> tag{};
  using Vector = hn::Vec<hn::FixedTag<T, lanes>>;
  using Two = Pair<Vector>;

  static HWY_INLINE Vector load(const T* from) { return hn::LoadU(tag, from); }

  static HWY_INLINE Two unzip(Vector lower, Vector upper) {
    if constexpr (lanes == 1) {
      return {lower, upper};
    } else {
      // Unqualified, as the scalar target does not declare them.
      return {ConcatEven(tag, upper, lower), ConcatOdd(tag, upper, lower)};
    }
  }

  static HWY_INLINE Two load_unzipped(const T* from) {
    return unzip(load(from), load(from + lanes));
  }

  static HWY_INLINE void store(Vector vector, Target<T> to) {
    if constexpr (lanes > 1) {
      if (to.streams) return hn::Stream(vector, tag, to.data);
    }
    hn::StoreU(vector, tag, to.data);
  }

  /// One target after the other, so that streamed cache lines fill up at once.
  template <std::size_t vectors>
  static HWY_INLINE void store_apart(const std::array<Two, vectors>& twos, Target<T> first,
                                     Target<T> second) {
    WEFT_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) store(twos[v].first, first + v * lanes);
    WEFT_UNROLL
    for (std::size_t v = 0; v < vectors; ++v) store(twos[v].second, second + v * lanes);
  }

  static HWY_INLINE void store_zipped(Vector even, Vector odd, Target<T> to) {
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

  static HWY_INLINE Two weigh(const T* taps, Vector x) {
#if defined(__x86_64__) && !defined(__clang__)
    asm("" : "+v"(x.raw));  // Or GCC loads it for each product, across two cache lines each time.
#endif
    return {hn::Mul(hn::Set(tag, taps[0]), x), hn::Mul(hn::Set(tag, taps[1]), x)};
  }

  static HWY_INLINE Two add(Two a, Two b) {
    return {hn::Add(a.first, b.first), hn::Add(a.second, b.second)};
  }

  static HWY_INLINE Two two_taps(const T* taps, Vector a, Vector b) {
    return add(weigh(taps, a), weigh(taps + 2, b));
  }
};

/// Calls loop.run<lanes, vectors>(i, targets...) to cover `count` numbers. The whole cache lines of
/// a target that starts on one may be streamed.
template <class T, int vectors, class Loop, class... Targets>
HWY_INLINE void sweep(const Loop& loop, Index count, Targets... targets) {
  constexpr Index lanes = hn::MaxLanes(hn::CappedTag<T, 64 / sizeof(T)>());
  ((targets.streams &= reinterpret_cast<std::uintptr_t>(targets.data) % 64 == 0), ...);
  Index i = 0;
  for (; i + vectors * lanes <= count; i += vectors * lanes) {
    loop.template run<lanes, vectors>(i, targets...);
  }
  // The last vector overlaps the one before it.
  for (; i < count && count >= lanes; i += lanes) {
    loop.template run<lanes, 1>(lesser(i, count - lanes), Target<T>{targets.data}...);
  }
  for (; i < count; ++i) loop.template run<1, 1>(i, Target<T>{targets.data}...);
}

/// 4 F - 2 operations for each pair of results, on F loads.
template <class T>
struct Across {
  Filter<T> filter;
  const T* const* rows;
  Upcoming<T>& upcoming;

  template <Index lanes, int vectors>
  [[nodiscard]] HWY_INLINE auto sums_at(Index i) const {
    using S = Step<T, lanes>;
    if constexpr (vectors == 4) fetch(vectors * lanes / 2);
    std::array<typename S::Two, vectors> sums;
    WEFT_UNROLL
    for (int v = 0; v < vectors; ++v)
      sums[v] = S::weigh(filter.taps, S::load(rows[0] + i + v * lanes));
    for (int j = 1; j < filter.length; ++j) {
      const T* row = rows[j] + i;
      WEFT_UNROLL
      for (int v = 0; v < vectors; ++v)
        sums[v] = S::add(sums[v], S::weigh(filter.taps + 2 * j, S::load(row + v * lanes)));
    }
    return sums;
  }

  template <Index lanes, int vectors>
  HWY_INLINE void run(Index i, Target<T> first, Target<T> second) const {
    Step<T, lanes>::store_apart(sums_at<lanes, vectors>(i), first + i, second + i);
  }

  template <Index lanes, int vectors>
  HWY_INLINE void run(Index i, Target<T> both) const {
    const auto sums = sums_at<lanes, vectors>(i);
    WEFT_UNROLL
    for (int v = 0; v < vectors; ++v)
      Step<T, lanes>::store_zipped(sums[v].first, sums[v].second, both + 2 * (i + v * lanes));
  }

  template <Index lanes, int vectors>
  HWY_INLINE void run(Index i, Target<T> first_even, Target<T> first_odd, Target<T> second_even,
                      Target<T> second_odd) const {
    using S = Step<T, lanes>;
    const auto sums = sums_at<lanes, 2 * vectors>(2 * i);
    WEFT_UNROLL
    for (int v = 0; v < vectors; ++v, i += lanes) {
      const auto first = S::unzip(sums[2 * v].first, sums[2 * v + 1].first);
      const auto second = S::unzip(sums[2 * v].second, sums[2 * v + 1].second);
      S::store(first.first, first_even + i);
      S::store(first.second, first_odd + i);
      S::store(second.first, second_even + i);
      S::store(second.second, second_odd + i);
    }
  }

  HWY_INLINE void fetch(Index numbers) const {
    if (upcoming.left.empty()) return;
    for (int row = 0; row < upcoming.count; ++row) {
      for (Index i = 0; i < numbers; i += 64 / sizeof(T)) {
        __builtin_prefetch(upcoming.rows[row] + upcoming.left.begin + i, 0, 2);
      }
    }
    upcoming.left.begin += numbers;
  }
};

template <class T>
struct Unzip {
  const T* both;

  template <Index lanes, int>
  HWY_INLINE void run(Index i, Target<T> even, Target<T> odd) const {
    using S = Step<T, lanes>;
    const auto two = S::load_unzipped(both + 2 * i);
    S::store(two.first, even + i);
    S::store(two.second, odd + i);
  }
};

template <class T>
struct SplitBlocks {
  std::array<T, 4> taps;
  const T *top, *bottom;

  template <Index lanes, int vectors>
  HWY_INLINE void run(Index i, Target<T> aa, Target<T> ad, Target<T> da, Target<T> dd) const {
    using S = Step<T, lanes>;
    std::array<typename S::Two, vectors> low;
    std::array<typename S::Two, vectors> high;
    WEFT_UNROLL
    for (int v = 0; v < vectors; ++v) {
      const auto above = S::load_unzipped(top + 2 * (i + v * lanes));
      const auto below = S::load_unzipped(bottom + 2 * (i + v * lanes));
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
struct MergeBlocks {
  std::array<T, 4> taps;
  const T *aa, *ad, *da, *dd;

  template <Index lanes, int>
  HWY_INLINE void run(Index i, Target<T> top, Target<T> bottom) const {
    using S = Step<T, lanes>;
    const auto low = S::two_taps(taps.data(), S::load(aa + i), S::load(ad + i));
    const auto high = S::two_taps(taps.data(), S::load(da + i), S::load(dd + i));
    const auto left = S::two_taps(taps.data(), low.first, high.first);
    const auto right = S::two_taps(taps.data(), low.second, high.second);
    S::store_zipped(left.first, right.first, top + 2 * i);
    S::store_zipped(left.second, right.second, bottom + 2 * i);
  }
};

template <class T>
void across(const Filter<T>& filter, const T* const* rows, Index count, Target<T> first,
            Target<T> second, [[maybe_unused]] Upcoming<T>& upcoming) {
  if constexpr (std::is_floating_point_v<T>) {
    sweep<T, 4>(Across<T>{filter, rows, upcoming}, count, first, second);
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
void unzip(const T* both, Index pairs, T* even, T* odd) {
  sweep<T, 1>(Unzip<T>{both}, pairs, Target<T>{even}, Target<T>{odd});
}

template <class T>
void across_unzipped(const Filter<T>& filter, const T* const* rows, Index pairs, T* const* quarters,
                     Upcoming<T>& upcoming) {
  sweep<T, 2>(Across<T>{filter, rows, upcoming}, pairs, Target<T>{quarters[0]},
              Target<T>{quarters[1]}, Target<T>{quarters[2]}, Target<T>{quarters[3]});
}

template <class T>
void across_zipped(const Filter<T>& filter, const T* const* rows, Index count, Target<T> both,
                   Upcoming<T>& upcoming) {
  sweep<T, 4>(Across<T>{filter, rows, upcoming}, count, both);
}

template <class T>
void split_blocks(const Filter<T>& filter, const T* const* rows, Index blocks,
                  const Target<T>* bands) {
  const T* taps = filter.taps;
  sweep<T, 2>(SplitBlocks<T>{{taps[0], taps[1], taps[2], taps[3]}, rows[0], rows[1]}, blocks,
              bands[0], bands[1], bands[2], bands[3]);
}

template <class T>
void merge_blocks(const Filter<T>& filter, const T* const* bands, Index blocks, Target<T> top,
                  Target<T> bottom) {
  const T* taps = filter.taps;
  sweep<T, 1>(
      MergeBlocks<T>{{taps[0], taps[1], taps[2], taps[3]}, bands[0], bands[1], bands[2], bands[3]},
      blocks, top, bottom);
}

template <class T>
Vectors<T> table() {
  if constexpr (std::is_floating_point_v<T>) {
    return {across<T>,       across_unzipped<T>, across_zipped<T>, unzip<T>,
            split_blocks<T>, merge_blocks<T>,    hwy::FlushStream};
  } else {
    return {across<T>, nullptr, nullptr, unzip<T>, nullptr, nullptr, hwy::FlushStream};
  }
}

}  // namespace weft::wavelets::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::wavelets::cpu {

template <class T>
Vectors<T> Vectors<T>::with([[maybe_unused]] Simd simd) {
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

template struct Vectors<float>;
template struct Vectors<double>;
template struct Vectors<std::int32_t>;

}  // namespace weft::wavelets::cpu
#endif
