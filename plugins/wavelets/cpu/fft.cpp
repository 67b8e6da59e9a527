// KissFFT runs here on vectors of W lanes, and so does W transforms at once. The four-step
// algorithm makes one long transform of those. With K = length / W and w = exp(2 pi i / length),
//
//   y[W m + p] = sum over k < K of w^(W k m) w^(k p) (sum over j < W of w^(K j p) x[K j + k]).
//
// The inner sums have k in their lanes. After a transposition, the outer ones have p there.
// Highway compiles this file once for each instruction set.
#include <wavelets/cpu/fft.hpp>

#include <weft/sdk/range.hpp>

#include <array>
#include <complex>
#include <numbers>
#include <utility>
#include <vector>

#include <executors/cpu/highway_options.hpp>

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL | WEFT_SIZELESS_TARGETS)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wavelets/cpu/fft.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::wavelets::cpu::HWY_NAMESPACE {

/// W complex numbers, with the members of std::complex that KissFFT uses.
template <class T>
struct alignas(64) [[gnu::may_alias]] ComplexLanes {
  static constexpr Index width = 32 / sizeof(T);
  using Vector [[gnu::vector_size(32)]] = T;

  ComplexLanes() = default;
  HWY_INLINE ComplexLanes(const Vector& x, const Vector& y) : re(x), im(y) {}
  HWY_INLINE ComplexLanes(T x, T y) : re(Vector{} + x), im(Vector{} + y) {}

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

// KissFFT is included here, so that it is compiled for this instruction set, and so that these
// three names take the place of the standard library's. Its angles are then in turns, which floats
// hold exactly.
namespace kiss {
namespace std {

using ::std::conj;
using ::std::size_t;
using ::std::swap;
using ::std::vector;

template <class T>
using complex = ComplexLanes<T>;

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
      : vectors_(length / width), inner_(width, true), outer_(vectors_, true), twiddles_(vectors_) {
    const double angle = 2 * std::numbers::pi / static_cast<double>(length);
    for (Index k = 0; k < vectors_; ++k) {
      const std::complex<double> step = std::polar(1.0, angle * static_cast<double>(k));
      std::complex<double> twiddle = 1;
      for (Index p = 0; p < width; ++p, twiddle *= step) {
        twiddles_[k].re[p] = static_cast<T>(twiddle.real());
        twiddles_[k].im[p] = static_cast<T>(twiddle.imag());
      }
    }
  }

  /// It is the conjugate of the inverse transform of the conjugate.
  void forward(T* block, T* scratch) const override {
    Lanes* const values = lanes(block);
    for (Index i = 0; i < vectors_; ++i) values[i] = conjugate(values[i].deinterleaved());
    inverse<false>(values, nullptr, values, lanes(scratch));
    for (Index i = 0; i < vectors_; ++i) values[i] = conjugate(values[i]);
  }

  void reorder(T* block) const override {
    Lanes* const values = lanes(block);
    for (Index i = 0; i < vectors_; ++i) values[i] = values[i].deinterleaved();
  }

  void inverse_of_product(const T* a, const T* b, T* samples, T* scratch) const override {
    Lanes* const values = lanes(samples);
    inverse<true>(reinterpret_cast<const Lanes*>(a), reinterpret_cast<const Lanes*>(b), values,
                  lanes(scratch));
    for (Index i = 0; i < vectors_; ++i) values[i] = values[i].interleaved();
  }

 private:
  using Lanes = ComplexLanes<T>;
  static constexpr Index width = Lanes::width;
  using Square = std::array<Lanes, width>;

  static Lanes* lanes(T* block) { return reinterpret_cast<Lanes*>(block); }
  static HWY_INLINE Lanes conjugate(const Lanes& z) { return {z.re, -z.im}; }

  /// Each round interleaves the first half of the rows with the second.
  static HWY_INLINE void transpose(Square& rows) {
    WEFT_UNROLL
    for (Index round = 1; round < width; round *= 2) {
      Square next;
      WEFT_UNROLL
      for (Index i = 0; i < width / 2; ++i) {
        const Lanes re = Lanes(rows[i].re, rows[i + width / 2].re).interleaved();
        const Lanes im = Lanes(rows[i].im, rows[i + width / 2].im).interleaved();
        next[2 * i] = {re.re, im.re};
        next[2 * i + 1] = {re.im, im.im};
      }
      rows = next;
    }
  }

  template <bool has_factor>
  void inverse(const Lanes* x, const Lanes* factor, Lanes* y, Lanes* scratch) const {
    const Index squares = vectors_ / width;
    for (Index i = 0; i < squares; ++i) {
      Square terms;
      Square sums;
      WEFT_UNROLL
      for (Index j = 0; j < width; ++j) {
        terms[j] = x[j * squares + i];
        if constexpr (has_factor) terms[j] = terms[j] * factor[j * squares + i];
      }
      inner_.transform(terms.data(), sums.data());
      transpose(sums);
      WEFT_UNROLL
      for (Index j = 0; j < width; ++j) scratch[i * width + j] = sums[j] * twiddles_[i * width + j];
    }
    outer_.transform(scratch, y);
  }

  Index vectors_;
  kiss::kissfft<T> inner_, outer_;
  std::vector<Lanes> twiddles_;
};

}  // namespace weft::wavelets::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::wavelets::cpu {

template <class T>
std::unique_ptr<Fft<T>> Fft<T>::with([[maybe_unused]] Simd simd, Index length) {
#if HWY_TARGETS & HWY_AVX2
  if (simd >= Simd::avx2) return std::make_unique<N_AVX2::FourStepFft<T>>(length);
#endif
  return std::make_unique < HWY_STATIC_DISPATCH(FourStepFft) < T >> (length);
}

template class Fft<float>;
template class Fft<double>;

}  // namespace weft::wavelets::cpu
#endif
