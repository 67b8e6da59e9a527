// Small linear steps between the filters.
#pragma once

#include <weft/sdk/range.hpp>

#include <array>

namespace weft::wavelets {

/// A weighted sum of one to three arrays. The result may replace one of them.
template <class T>
struct Combine {
  std::array<const T*, 3> from;
  std::array<T, 3> weights;
  int count;
  T* to;

  WEFT_KERNEL void operator()(Index i) const {
    T sum = weights[0] * from[0][i];
    if (count > 1) sum += weights[1] * from[1][i];
    if (count > 2) sum += weights[2] * from[2][i];
    to[i] = sum;
  }
};

inline constexpr double root_half = 0.70710678118654752440;

/// A detail of the dual tree has a quad of samples, one from each pair of trees, for each of its
/// positions. They make two complex coefficients, of mirrored directions:
///
///   a  b        first  = ((a - d) + i (b + c)) / sqrt 2
///   c  d        second = ((a + d) + i (b - c)) / sqrt 2
///
/// x and y count the quads, and a plane is one of a sample's `inner` elements.
template <class T>
struct QuadsToComplex {
  static constexpr bool baseline_only = true;

  T *quads, *first, *second;
  Index width, inner;

  WEFT_KERNEL void operator()(Index x, Index y, Index plane) const {
    const T* const top = quads + (4 * y * width + 2 * x) * inner + plane;
    const T* const bottom = top + 2 * width * inner;
    const auto scale = static_cast<T>(root_half);
    const T a = scale * top[0], b = scale * top[inner];
    const T c = scale * bottom[0], d = scale * bottom[inner];
    const Index z = 2 * ((y * width + x) * inner + plane);
    first[z] = a - d;
    first[z + 1] = b + c;
    second[z] = a + d;
    second[z + 1] = b - c;
  }
};

/// The quad of two complex coefficients. Its columns lie `step` apart.
template <class T>
WEFT_KERNEL void make_quad(const T* first, const T* second, T* top, T* bottom, Index step) {
  const auto scale = static_cast<T>(root_half);
  top[0] = scale * (first[0] + second[0]);
  top[step] = scale * (first[1] + second[1]);
  bottom[0] = scale * (first[1] - second[1]);
  bottom[step] = scale * (second[0] - first[0]);
}

/// The inverse of QuadsToComplex.
template <class T>
struct ComplexToQuads {
  T *quads, *first, *second;
  Index width, inner;

  WEFT_KERNEL void operator()(Index x, Index y, Index plane) const {
    inner == 1 ? convert(x, y, 0, 1) : convert(x, y, plane, inner);  // A constant vectorises.
  }

  WEFT_KERNEL void convert(Index x, Index y, Index plane, Index step) const {
    T* const top = quads + (4 * y * width + 2 * x) * step + plane;
    const Index z = 2 * ((y * width + x) * step + plane);
    make_quad(first + z, second + z, top, top + 2 * width * step, step);
  }
};

/// One entry of a sparse matrix from two bands to a signal.
struct SparseEntry {
  Index sample, coefficient;
  double weight;
  bool is_high;
};

/// Adds a small sparse matrix times the bands to the signal, along one axis. The arrays are seen as
/// lines x that axis x inner.
template <class T>
struct AddSparse {
  static constexpr bool vectorises_itself = true;
  static constexpr bool baseline_only = true;

  const T *low, *high;
  T* signal;
  Index coefficients, samples, inner;
  const SparseEntry* entries;
  Index count;

  WEFT_KERNEL void operator()(Index i, Index line, Index /*plane*/) const {
    for (const SparseEntry* entry = entries; entry < entries + count; ++entry) {
      const T* const band = entry->is_high ? high : low;
      signal[(line * samples + entry->sample) * inner + i] +=
          static_cast<T>(entry->weight) *
          band[(line * coefficients + entry->coefficient) * inner + i];
    }
  }
};

}  // namespace weft::wavelets
