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

struct WeightedRightHandSide {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  struct Vector {
    int x, y;
  };

  Colour colour;
  Field<float> degree;
  Pixels<std::uint8_t> source, target, weights;
  bool mixes;
  Field<double> f;

  /// 255 e at one pixel.
  [[nodiscard]] WEFT_KERNEL Vector field(Index x, Index y, Index c) const {
    const auto gradient = [&](const Pixels<std::uint8_t>& picture, Index channel) {
      const int here = picture(x, y, channel);
      return Vector{picture(x + 1, y, channel) - here, picture(x, y + 1, channel) - here};
    };
    const Vector s = gradient(source, lesser(c, source.channels - 1));
    const Vector t = gradient(target, c);
    const bool follows_source = !mixes || magnitude(s.x - s.y) > magnitude(t.x - t.y);
    const int weight = follows_source ? weights(x, y, 0) : 0;
    return {weight * (s.x - t.x), weight * (s.y - t.y)};
  }

  WEFT_KERNEL void operator()(Index i, Index y, Index /*plane*/) const {
    const Index x = 2 * i + parity(colour, y);
    const bool is_inner_unknown = degree(i, y) == 4;
    for (Index c = 0; c < target.channels; ++c) {
      int sum = 0;
      if (is_inner_unknown) {
        const Vector here = field(x, y, c);
        sum = field(x - 1, y, c).x - here.x + field(x, y - 1, c).y - here.y;
      }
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
  for (const Colour colour : both_colours) {
    domain.for_each(domain.single_plane_spans(domain.halo() - 1),
                    kernels::WeightedRightHandSide{
                        .colour = colour,
                        .degree = equation.degree[colour],
                        .source = region.source.pixels<std::uint8_t>(),
                        .target = region.target.pixels<std::uint8_t>(),
                        .weights = weights.pixels<std::uint8_t>(),
                        .mixes = arguments.gradient == Gradient::max,
                        .f = equation.f[colour],
                    });
  }
}

}  // namespace weft::poisson
