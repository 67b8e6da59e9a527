// The right-hand side of OpenCV's seamlessClone. It weights the source's gradient against the
// target's, with the weight of the pixel at the left or the top of each edge:
//
//   e(p) = w(p) (grad S(p) - grad T(p)),   f = -div e
//
// The gradient takes forward differences, and the divergence backward ones. With `mixes`, e is zero
// unless |Sx - Sy| > |Tx - Ty|.
#pragma once

#include <poisson/problem/domain.hpp>

namespace weft::poisson {

namespace kernels {

template <bool mixes>
struct WeightedRightHandSide {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  /// One channel of a picture, seen from one pixel.
  struct Neighbourhood {
    const std::uint8_t* centre;
    Index column_step, row_step;

    WEFT_KERNEL Neighbourhood(const Pixels<std::uint8_t>& picture, Index x, Index y, Index c)
        : centre(&picture(x, y, c)), column_step(picture.channels), row_step(picture.row_stride) {}

    WEFT_KERNEL int operator()(int dx, int dy) const {
      return centre[dx * column_step + dy * row_step];
    }
  };

  Colour colour;
  Field<float> degree;
  Pixels<std::uint8_t> source, target, weights;
  Field<double> f;

  WEFT_KERNEL void operator()(Index i, Index y, Index /*plane*/) const {
    const Index x = 2 * i + parity(colour, y);
    if (degree(i, y) < 4) {  // The weights of OpenCV's problem are zero near the edges.
      for (Index c = 0; c < target.channels; ++c) f(i, y, c) = 0;
      return;
    }
    const Neighbourhood w(weights, x, y, 0);
    for (Index c = 0; c < target.channels; ++c) {
      const Neighbourhood s(source, x, y, lesser(c, source.channels - 1));
      const Neighbourhood t(target, x, y, c);
      const auto weight = [&](int dx, int dy) {
        const auto strength = [&](const Neighbourhood& picture) {  // |Px - Py|
          return magnitude(picture(dx + 1, dy) - picture(dx, dy + 1));
        };
        return w(dx, dy) * (!mixes || strength(s) > strength(t) ? 1 : 0);
      };
      const auto rise = [&](int dx, int dy) { return s(0, 0) - t(0, 0) - (s(dx, dy) - t(dx, dy)); };
      const int sum = weight(-1, 0) * rise(-1, 0) + weight(0, -1) * rise(0, -1) +
                      weight(0, 0) * (rise(1, 0) + rise(0, 1));
      f(i, y, c) = sum * (1.0 / 255);
    }
  }
};

}  // namespace kernels

/// Computes f, once the degrees are known.
template <Executor Ex>
void assemble_weighted_field(const Domain<Ex>& domain, const Arguments& arguments,
                             Equation& equation) {
  const Region& region = domain.region();
  Picture weights(arguments.weights, region.target.place.x.begin, region.target.place.y.begin);
  weights.load(domain.executor(), domain.decomposition().target_rows);
  const auto assemble = [&]<bool mixes>() {
    for (const Colour colour : both_colours) {
      Range range = domain.single_plane_spans(domain.halo() - 1);
      range.cost = 8;
      domain.for_each(range,
                      kernels::WeightedRightHandSide<mixes>{
                          colour, equation.degree[colour], region.source.pixels<std::uint8_t>(),
                          region.target.pixels<std::uint8_t>(), weights.pixels<std::uint8_t>(),
                          equation.f[colour]});
    }
  };
  if (arguments.gradient == Gradient::max) {
    assemble.template operator()<true>();
  } else {
    assemble.template operator()<false>();
  }
}

}  // namespace weft::poisson
