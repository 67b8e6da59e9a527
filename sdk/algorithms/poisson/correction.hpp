// From a solution u to the picture T + u.
#pragma once

#include <algorithms/poisson/domain.hpp>

#include <array>
#include <type_traits>

namespace weft::poisson {

/// u, with the constant taken off that the equation leaves open when no pixel is fixed.
struct Correction {
  CheckerField<double> u;
  std::array<double, 3> mean{};

  WEFT_KERNEL double operator()(Index x, Index y, Index c) const { return u(x, y, c) - mean[c]; }
};

namespace kernels {

struct ReadChannel {
  CheckerField<double> u;
  Index channel;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    return u(x, y, channel);
  }
};

/// The larger distance at the two pixels of column i.
struct Distance {
  Correction a, b;
  Index width;

  WEFT_KERNEL double operator()(Index i, Index y, Index c) const {
    const auto at = [&](Index x) { return x < width ? magnitude(a(x, y, c) - b(x, y, c)) : 0; };
    return greater(at(2 * i), at(2 * i + 1));
  }
};

/// T += u at the pixels of one colour. Integers are rounded and clamped; floats are neither.
template <class T>
struct Compose {
  Colour colour;
  Correction correction;
  double level;
  Index width;
  Pixels<T> picture;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    const Index x = 2 * i + parity(colour, y);
    if (x >= width) return;
    T& pixel = picture(x, y, c);
    const double change = correction.u[colour](i, y, c) - correction.mean[c];
    if constexpr (std::is_integral_v<T>) {
      pixel = static_cast<T>(lesser(greater(pixel + change + 0.5, 0.0), white<T>));
    } else if (change != 0) {  // Even a known pixel's NaN or -0 stays as it is.
      pixel = static_cast<T>(pixel + change * level);
    }
  }
};

}  // namespace kernels

template <Executor Ex>
Correction correction_from(const Domain<Ex>& domain, CheckerField<double> u) {
  const Region& region = domain.region();
  Correction correction{u};
  if (!region.covers_target()) return correction;
  for (Index c = 0; c < domain.channels(); ++c) {
    correction.mean[c] =
        domain.reduce({{0, region.width}, domain.rows()}, Sum{}, kernels::ReadChannel{u, c}) /
        static_cast<double>(region.unknowns);
  }
  return correction;
}

/// The largest difference between two solutions, in levels.
template <Executor Ex>
double distance(const Domain<Ex>& domain, CheckerField<double> a, CheckerField<double> b) {
  return domain.reduce(domain.spans(), Max{},
                       kernels::Distance{correction_from(domain, a), correction_from(domain, b),
                                         domain.region().width});
}

/// Adds u to our rows of `picture`, which holds the target.
template <Executor Ex>
void compose(const Domain<Ex>& domain, CheckerField<double> u, double level,
             const Picture& picture) {
  const Correction correction = correction_from(domain, u);
  picture.visit([&]<class T>(const Pixels<T>& pixels) {
    for (const Colour colour : both_colours) {
      domain.for_each(domain.spans(), kernels::Compose<T>{colour, correction, level,
                                                          domain.region().width, pixels});
    }
  });
}

}  // namespace weft::poisson
