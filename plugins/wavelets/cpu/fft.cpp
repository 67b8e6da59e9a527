// KissFFT runs here on vectors of 2 W lanes, and so does that many transforms at once. The
// four-step algorithm makes one long transform of those. With K = length / W and w = exp(2 pi i /
// length),
//
//   y[W m + p] = sum over k < K of w^(W k m) w^(k p) (sum over j < W of w^(K j p) x[K j + k]).
//
// The inner sums have k in their lanes. After a transposition, the outer ones have p there. One
// butterfly then splits those into the even and the odd m, which fill the two halves of a vector.
// Highway compiles this file once for each instruction set.
#include <wavelets/cpu/fft.hpp>

#include <weft/sdk/range.hpp>

#include <array>
#include <complex>
#include <numbers>
#include <utility>
#include <vector>

#include <executors/cpu/highway_options.hpp>

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | WEFT_SIZELESS_TARGETS)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wavelets/cpu/fft.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::wavelets::cpu::HWY_NAMESPACE {

/// A vector of complex numbers, with the members of std::complex that KissFFT uses.
template <class T, std::size_t bytes = 32>
struct alignas(64) [[gnu::may_alias]] ComplexLanes {
  static constexpr Index width = bytes / sizeof(T);
  using Vector [[gnu::vector_size(bytes)]] = T;

  ComplexLanes() = default;
  HWY_INLINE ComplexLanes(const Vector& x, const Vector& y) : re(x), im(y) {}
  HWY_INLINE ComplexLanes(T x, T y) : re(Vector{} + x), im(Vector{} + y) {}

  // GCC would copy the whole in halves of vectors, and the next load would then stall.
  // NOLINTBEGIN(modernize-use-equals-default)
  ComplexLanes(const ComplexLanes& b) : re(b.re), im(b.im) {}
  ComplexLanes& operator=(const ComplexLanes& b) {
    re = b.re;
    im = b.im;
    return *this;
  }
  // NOLINTEND(modernize-use-equals-default)

  [[nodiscard]] HWY_INLINE const Vector& real() const { return re; }
  [[nodiscard]] HWY_INLINE const Vector& imag() const { return im; }

  HWY_INLINE ComplexLanes operator+(const ComplexLanes& b) const { return {re + b.re, im + b.im}; }
  HWY_INLINE ComplexLanes operator-(const ComplexLanes& b) const { return {re - b.re, im - b.im}; }
  HWY_INLINE ComplexLanes operator*(const ComplexLanes& b) const {
    return {re * b.re - im * b.im, re * b.im + im * b.re};
  }
  HWY_INLINE ComplexLanes operator*(T b) const { return {re * b, im * b}; }
  HWY_INLINE void operator+=(const ComplexLanes& b) { *this = *this + b; }
  HWY_INLINE void operator*=(const Vector& b) { *this = {re * b, im * b}; }

  /// Takes the lanes of `re` and `im` in turn, which is the order of complex numbers in memory.
  [[nodiscard]] HWY_INLINE ComplexLanes interleaved() const {
    if constexpr (width == 8) {
      return {__builtin_shufflevector(re, im, 0, 8, 1, 9, 2, 10, 3, 11),
              __builtin_shufflevector(re, im, 4, 12, 5, 13, 6, 14, 7, 15)};
    } else {
      return {__builtin_shufflevector(re, im, 0, 4, 1, 5),
              __builtin_shufflevector(re, im, 2, 6, 3, 7)};
    }
  }

  [[nodiscard]] HWY_INLINE ComplexLanes deinterleaved() const {
    if constexpr (width == 8) {
      return {__builtin_shufflevector(re, im, 0, 2, 4, 6, 8, 10, 12, 14),
              __builtin_shufflevector(re, im, 1, 3, 5, 7, 9, 11, 13, 15)};
    } else {
      return {__builtin_shufflevector(re, im, 0, 2, 4, 6),
              __builtin_shufflevector(re, im, 1, 3, 5, 7)};
    }
  }

  Vector re, im;
};

/// With narrower registers, KissFFT takes the two halves in turn, which gives the same bits.
inline constexpr std::size_t outer_bytes = HWY_TARGET == HWY_AVX3 ? 64 : 32;

// KissFFT is included here, so that it is compiled for this instruction set, and so that these
// three names take the place of the standard library's. Its angles are then in turns, which floats
// hold exactly.
namespace kiss {
namespace std {

using ::std::conj;  // NOLINT(misc-unused-using-decls)
using ::std::size_t;
using ::std::swap;  // NOLINT(misc-unused-using-decls)
using ::std::vector;

template <class T>
using complex = ComplexLanes<T, outer_bytes>;

template <class T>
T acos(T /*minus_one*/) {
  return 0.5;
}

template <class T>
complex<T> exp(const complex<T>& imaginary) {
  const double angle = 2 * ::std::numbers::pi * imaginary.im[0];
  return {static_cast<T>(::std::cos(angle)), static_cast<T>(::std::sin(angle))};
}

}  // namespace std

#undef KISSFFT_CLASS_HH
#include <kissfft/kissfft.hh>

}  // namespace kiss

template <class T>
class FourStepFft final : public Fft<T> {
 public:
  explicit FourStepFft(Index length)
      : vectors_(length / width),
        outer_(vectors_ / 2, true),
        twiddles_(vectors_),
        half_turn_(vectors_ / 2) {
    const double angle = 2 * std::numbers::pi / static_cast<double>(length);
    for (Index k = 0; k < vectors_; ++k) {
      const std::complex<double> step = std::polar(1.0, angle * static_cast<double>(k));
      std::complex<double> twiddle = 1;
      for (Index p = 0; p < width; ++p, twiddle *= step) {
        twiddles_[k].re[p] = static_cast<T>(twiddle.real());
        twiddles_[k].im[p] = static_cast<T>(twiddle.imag());
      }
    }
    for (double k = 0; std::complex<T> & twiddle : half_turn_)
      twiddle = std::polar(1.0, angle * width * k++);
  }

  /// It is the conjugate of the inverse transform of the conjugate.
  void forward(T* block, T* scratch) const override {
    Lanes* const values = lanes(block);
    Lanes* const spare = lanes(scratch);
    for_each_place([&](Index place, Index i)
                       HWY_ATTR { spare[place] = conjugate(values[i].deinterleaved()); });
    inverse<false>(spare, nullptr, spare, values);
    for_each_place([&](Index place, Index i)
                       HWY_ATTR { values[place] = conjugate(result(spare, i)); });
  }

  void reorder(T* block, T* scratch) const override {
    Lanes* const values = lanes(block);
    Lanes* const spare = lanes(scratch);
    for (Index i = 0; i < vectors_; ++i) spare[i] = values[i].deinterleaved();
    for_each_place([&](Index place, Index i) HWY_ATTR { values[place] = spare[i]; });
  }

  void inverse_of_product(const T* a, const T* b, T* samples, T* scratch) const override {
    Lanes* const values = lanes(samples);
    Lanes* const spare = lanes(scratch);
    inverse<true>(reinterpret_cast<const Lanes*>(a), reinterpret_cast<const Lanes*>(b), spare,
                  values);
    for (Index i = 0; i < vectors_; ++i) values[i] = result(spare, i).interleaved();
  }

 private:
  using Lanes = ComplexLanes<T>;
  static constexpr Index width = Lanes::width;
  using Vector = typename Lanes::Vector;
  using Square = std::array<Lanes, width>;

  static Lanes* lanes(T* block) { return reinterpret_cast<Lanes*>(block); }
  static HWY_INLINE Lanes conjugate(const Lanes& z) { return {z.re, -z.im}; }

  static HWY_INLINE Lanes times_i(const Lanes& z) { return {-z.im, z.re}; }

  static HWY_INLINE std::array<Lanes, 4> four_points(const Lanes& a, const Lanes& b, const Lanes& c,
                                                     const Lanes& d) {
    return {(a + c) + (b + d), (a - c) + times_i(b - d), (a + c) - (b + d),
            (a - c) - times_i(b - d)};
  }

  /// The inverse transform of W points, which is too short to pay for a call to KissFFT.
  static HWY_INLINE Square inner_sums(const Square& x) {
    if constexpr (width == 4) {
      return four_points(x[0], x[1], x[2], x[3]);
    } else {
      constexpr T root_of_half = std::numbers::sqrt2_v<T> / 2;
      const auto even = four_points(x[0], x[2], x[4], x[6]);
      auto odd = four_points(x[1], x[3], x[5], x[7]);
      odd[1] = (times_i(odd[1]) + odd[1]) * root_of_half;
      odd[2] = times_i(odd[2]);
      odd[3] = (times_i(odd[3]) - odd[3]) * root_of_half;
      return {even[0] + odd[0], even[1] + odd[1], even[2] + odd[2], even[3] + odd[3],
              even[0] - odd[0], even[1] - odd[1], even[2] - odd[2], even[3] - odd[3]};
    }
  }

  /// Interleaves the lanes of a and b within each half, which takes one instruction.
  static HWY_INLINE void interleave_within_halves(Vector& a, Vector& b) {
    const Vector first = a;
    if constexpr (width == 8) {
      a = __builtin_shufflevector(first, b, 0, 8, 1, 9, 4, 12, 5, 13);
      b = __builtin_shufflevector(first, b, 2, 10, 3, 11, 6, 14, 7, 15);
    } else {
      a = __builtin_shufflevector(first, b, 0, 4, 2, 6);
      b = __builtin_shufflevector(first, b, 1, 5, 3, 7);
    }
  }

  /// Swaps the upper half of a with the lower half of b.
  static HWY_INLINE void swap_halves(Vector& a, Vector& b) {
    const Vector first = a;
    if constexpr (width == 8) {
      a = __builtin_shufflevector(first, b, 0, 1, 2, 3, 8, 9, 10, 11);
      b = __builtin_shufflevector(first, b, 4, 5, 6, 7, 12, 13, 14, 15);
    } else {
      a = __builtin_shufflevector(first, b, 0, 1, 4, 5);
      b = __builtin_shufflevector(first, b, 2, 3, 6, 7);
    }
  }

  /// Transposes the real or the imaginary parts: each quarter, and then the quarters.
  template <Vector Lanes::* part>
  static HWY_INLINE void transpose(Square& rows) {
    WEFT_UNROLL
    for (Index apart = width / 4; apart > 0; apart /= 2) {
      WEFT_UNROLL
      for (Index i = 0; i < width; ++i) {
        if ((i & apart) == 0) interleave_within_halves(rows[i].*part, rows[i + apart].*part);
      }
    }
    WEFT_UNROLL
    for (Index i = 0; i < width / 2; ++i) swap_halves(rows[i].*part, rows[i + width / 2].*part);
  }

  /// Calls visit(place, i) with the place in a spectrum of each vector i. The terms of an inner sum
  /// are adjacent there, since strides that are powers of two would compete for a cache's sets.
  template <class Visitor>
  HWY_INLINE void for_each_place(const Visitor& visit) const {
    const Index squares = vectors_ / width;
    for (Index i = 0; i < squares; ++i) {
      for (Index j = 0; j < width; ++j) visit(i * width + j, j * squares + i);
    }
  }

  /// Vector m of what inverse() has left in `y`. Two Lanes there are one vector of 64 bytes: the
  /// first has its real parts, and the second its imaginary ones.
  [[nodiscard]] HWY_INLINE Lanes result(const Lanes* y, Index m) const {
    if constexpr (outer_bytes == 32) return y[m % 2 * (vectors_ / 2) + m / 2];
    return m % 2 == 0 ? Lanes(y[m].re, y[m + 1].re) : Lanes(y[m - 1].im, y[m].im);
  }

  /// Replaces the terms of the outer sums by those sums, in the order that result() knows.
  void outer_sums(Lanes* y, Lanes* scratch) const {
    const Index half = vectors_ / 2;
    for (Index k = 0; k < half; ++k) {
      const Lanes even = y[k] + y[half + k];
      const Lanes odd = (y[k] - y[half + k]) * Lanes(half_turn_[k].real(), half_turn_[k].imag());
      if constexpr (outer_bytes == 32) {
        scratch[k] = even;
        scratch[half + k] = odd;
      } else {
        scratch[2 * k] = {even.re, odd.re};
        scratch[2 * k + 1] = {even.im, odd.im};
      }
    }
    using Outer = ComplexLanes<T, outer_bytes>;
    outer_.transform(reinterpret_cast<Outer*>(scratch), reinterpret_cast<Outer*>(y));
    if constexpr (outer_bytes == 32) outer_.transform(scratch + half, y + half);
  }

  /// `x` and `factor` are in a spectrum's order. `x` may be `y`.
  template <bool has_factor>
  void inverse(const Lanes* x, const Lanes* factor, Lanes* y, Lanes* scratch) const {
    for (Index i = 0; i < vectors_; i += width) {
      Square terms;
      WEFT_UNROLL
      for (Index j = 0; j < width; ++j) terms[j] = has_factor ? x[i + j] * factor[i + j] : x[i + j];
      Square sums = inner_sums(terms);
      transpose<&Lanes::re>(sums);
      transpose<&Lanes::im>(sums);
      WEFT_UNROLL
      for (Index j = 0; j < width; ++j) y[i + j] = sums[j] * twiddles_[i + j];
    }
    outer_sums(y, scratch);
  }

  Index vectors_;
  kiss::kissfft<T> outer_;
  std::vector<Lanes> twiddles_;
  std::vector<std::complex<T>> half_turn_;
};

}  // namespace weft::wavelets::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::wavelets::cpu {

template <class T>
std::unique_ptr<Fft<T>> Fft<T>::with([[maybe_unused]] Simd simd, Index length) {
#if HWY_TARGETS & HWY_AVX3
  if (simd >= Simd::avx512) return std::make_unique<N_AVX3::FourStepFft<T>>(length);
#endif
#if HWY_TARGETS & HWY_AVX2
  if (simd >= Simd::avx2) return std::make_unique<N_AVX2::FourStepFft<T>>(length);
#endif
  return std::make_unique < HWY_STATIC_DISPATCH(FourStepFft) < T >> (length);
}

template class Fft<float>;
template class Fft<double>;

}  // namespace weft::wavelets::cpu
#endif
