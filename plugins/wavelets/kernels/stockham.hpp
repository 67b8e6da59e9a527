// A fast Fourier transform that any executor can run: Stockham's, with one launch for each factor
// of two.
#pragma once

#include <weft/sdk/executor.hpp>

#include <numbers>
#include <utility>

namespace weft::wavelets::fourier {

template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T re, im;

  WEFT_KERNEL Complex operator*(const Complex& b) const {
    return {re * b.re - im * b.im, re * b.im + im * b.re};
  }
};

template <class T>
struct MakeTwiddles {
  static constexpr bool baseline_only = true;

  Complex<T>* twiddles;
  double angle;

  WEFT_KERNEL void operator()(Index k, Index /*y*/, Index /*plane*/) const {
    const double phase = angle * static_cast<double>(k);
    twiddles[k] = {static_cast<T>(std::cos(phase)), static_cast<T>(std::sin(phase))};
  }
};

/// Joins transforms of length `done` in pairs.
template <class T>
struct Butterflies {
  static constexpr bool baseline_only = true;

  const Complex<T>*twiddles, *from;
  Complex<T>* to;
  Index half, done, twiddle_stride;

  WEFT_KERNEL void operator()(Index x, Index row, Index /*plane*/) const {
    const Index k = x & (done - 1);
    const Index start = 2 * half * row;
    const Complex<T> a = from[start + x];
    const Complex<T> b = from[start + half + x] * twiddles[k * twiddle_stride];
    to[start + 2 * x - k] = {a.re + b.re, a.im + b.im};
    to[start + 2 * x - k + done] = {a.re - b.re, a.im - b.im};
  }
};

/// The scratch memory of stockham(), in complex numbers.
inline Index scratch_size(Index rows, Index length) { return rows * length + length / 2; }

/// Replaces each row by its transform, which is not scaled. `length` is a power of two.
template <class T, Executor Ex>
void stockham(Ex& ex, Complex<T>* values, Index rows, Index length, bool is_inverse) {
  const Buffer<Complex<T>> scratch(ex.arena(), scratch_size(rows, length));
  Complex<T>* const twiddles = scratch.data() + rows * length;
  const Index half = length / 2;
  const double angle = (is_inverse ? 1 : -1) * std::numbers::pi / static_cast<double>(half);
  ex.for_each({{0, half}, {0, 1}}, MakeTwiddles<T>{twiddles, angle});
  Complex<T>* from = values;
  Complex<T>* to = scratch.data();
  for (Index done = 1; done < length; done *= 2) {
    ex.for_each({{0, half}, {0, rows}},
                Butterflies<T>{twiddles, from, to, half, done, half / done});
    std::swap(from, to);
  }
  if (from != values) ex.copy(values, from, rows * length * Index{sizeof(Complex<T>)});
}

}  // namespace weft::wavelets::fourier
