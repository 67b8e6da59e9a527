// The channels of one node, side by side so that one vector holds them. The fourth stays zero.
#pragma once

#include <weft/sdk/range.hpp>

#include <array>

namespace weft::poisson {

template <class T>
struct alignas(16) Lanes {
  std::array<T, 4> value;

  /// Lane c is compute(c).
  template <class Compute>
  WEFT_KERNEL static Lanes of(const Compute& compute) {
    Lanes result;
    WEFT_UNROLL
    for (int c = 0; c < 4; ++c) result.value[c] = static_cast<T>(compute(c));
    return result;
  }

  template <class Other>
  WEFT_KERNEL operator Lanes<Other>() const {
    return Lanes<Other>::of([&](int c) { return value[c]; });
  }

  WEFT_KERNEL Lanes operator+(const Lanes& other) const {
    return of([&](int c) { return value[c] + other.value[c]; });
  }
  WEFT_KERNEL Lanes operator-(const Lanes& other) const {
    return of([&](int c) { return value[c] - other.value[c]; });
  }
  WEFT_KERNEL Lanes operator*(T factor) const {
    return of([&](int c) { return value[c] * factor; });
  }

  [[nodiscard]] WEFT_KERNEL T dot(const Lanes& other) const {
    const Lanes products = of([&](int c) { return value[c] * other.value[c]; });
    return products.value[0] + products.value[1] + products.value[2];
  }

  /// The largest magnitude.
  [[nodiscard]] WEFT_KERNEL T largest() const {
    return greater(magnitude(value[0]), greater(magnitude(value[1]), magnitude(value[2])));
  }
};

}  // namespace weft::poisson
