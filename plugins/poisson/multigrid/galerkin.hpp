// The formulas that the coarse levels have, whether they cover a box or are lists.
//
// Point (I, J) of a level lies on point (2I, 2J) of the finer one. Interpolation P is bilinear,
// restriction is its transpose, and the operator is Galerkin's P'AP: nine points with coefficients
// that vary. So holes and lines far thinner than a coarse cell still affect the coarse operator.
#pragma once

#include <weft/sdk/range.hpp>

#include <array>

namespace weft::poisson::kernels {

/// Calls visit(dx, dy) on a 3x3 block, unrolled so that the offsets are constants.
template <class Visit>
WEFT_KERNEL void for_3x3(const Visit& visit) {
  WEFT_UNROLL
  for (int dy = -1; dy <= 1; ++dy) {
    WEFT_UNROLL
    for (int dx = -1; dx <= 1; ++dx) visit(dx, dy);
  }
}

/// The weight of a coarse point at the fine point (u, v) away from it.
WEFT_KERNEL constexpr float hat(int u, int v) {
  return static_cast<float>(greater(2 - magnitude(u), 0) * greater(2 - magnitude(v), 0)) / 4;
}

/// (P'AP)(I, I + D) = sum over u and d of  hat(u) A(2I + u, 2I + u + d) hat(u + d - 2D)
///
/// fine(u, v, dx, dy) gives that entry of A, and store(Dx, Dy, entry) takes each of the nine
/// results.
template <class Fine, class Store>
WEFT_KERNEL void galerkin_row(const Fine& fine, const Store& store) {
  // A times this point's hat function, on the 5x5 fine points that it reaches.
  std::array<std::array<float, 5>, 5> product{};
  for_3x3([&](int u, int v) {
    for_3x3(
        [&](int dx, int dy) { product[v + dy + 2][u + dx + 2] += hat(u, v) * fine(u, v, dx, dy); });
  });
  for_3x3([&](int di, int dj) {
    float sum = 0;
    for_3x3([&](int u, int v) {
      const int x = 2 * di + u;
      const int y = 2 * dj + v;
      if (magnitude(x) <= 2 && magnitude(y) <= 2) sum += hat(u, v) * product[y + 2][x + 2];
    });
    store(di, dj, sum);
  });
}

/// The weight of damped Jacobi, given the sum of a row's magnitudes. Where the mask cuts a hat
/// function, a fixed damping can diverge; a weight below 2 / that sum cannot (the l1 smoother of
/// Baker, Falgout, Kolev and Yang, 2011). In the interior this gives the usual damping of 0.9.
WEFT_KERNEL inline float jacobi_weight(float diagonal, float row_sum) {
  return diagonal > 0 ? 1 / greater(diagonal, row_sum / 1.8F) : 0;
}

}  // namespace weft::poisson::kernels
