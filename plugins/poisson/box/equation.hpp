// Assembles the equation of problem.hpp over the box. The mask enters only through the degree,
// which is stored as 0 at known pixels, and a first guess of u = 0 is the target itself.
#pragma once

#include <poisson/box/domain.hpp>

namespace weft::poisson {

/// Stands for the degree of an unknown that has no neighbours, and that only screening determines.
inline constexpr float least_degree = 1e-20F;

namespace kernels {

struct CountNeighbours {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  PixelSetView unknowns, pixels;
  bool has_free_boundary;
  float least;
  CheckerField<float> degree;

  WEFT_KERNEL void operator()(Index lane, Index y, Index /*plane*/) const {
    RowCursor above = pixels.cursor(y - 1);
    RowCursor beside = pixels.cursor(y);
    RowCursor below = pixels.cursor(y + 1);
    unknowns.for_each_in_row(lane, y, [&](Index x, Index /*number*/) {
      const int count = has_free_boundary ? int{above.contains(x)} + int{beside.contains(x - 1)} +
                                                int{beside.contains(x + 1)} + int{below.contains(x)}
                                          : 4;
      degree(x, y) = greater(static_cast<float>(count), least);
    });
  }
};

/// Copies a picture into planes of floats, with NaN beyond its edges and where it is transparent.
struct Import {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  Samples picture;
  Index planes;
  CheckerField<float> to;

  WEFT_KERNEL void operator()(Index i, Index y, Index /*plane*/) const {
    WEFT_UNROLL
    for (int odd = 0; odd < 2; ++odd) {
      const Rgb<float> own = picture.colour(2 * i + odd, y);
      const Field<float>& half = to[colour_at(odd, y)];
      for_rgb([&](int c) {
        if (c < planes) half(i, y, c) = own[c];
      });
    }
  }
};

/// The same in vectors, for columns that lie within a dense picture of three bytes to a pixel.
struct ImportRgbBytes {
  Samples picture;
  CheckerField<float> to;

  WEFT_KERNEL void operator()(Index i, Index y, Index /*plane*/) const {
    const std::uint8_t* const pair =
        picture.pixel<std::uint8_t>(picture.place.x.begin, y) + 6 * i - 3 * picture.place.x.begin;
    for_rgb([&](int c) {
      to[colour_at(0, y)](i, y, c) = pair[c];
      to[colour_at(1, y)](i, y, c) = pair[3 + c];
    });
  }
};

/// f(p) = sum [v(p, q) - (T(p) - T(q))],  summed in the precision of `Real`.
template <class Real>
struct RightHandSide {
  Colour colour;
  Field<float> degree, source, source_opposite, target, target_opposite;
  EdgeRule rule;
  Field<double> f;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    const Real s = source(i, y, c);
    const Real t = target(i, y, c);
    const Real sum = sum_neighbours(colour, i, y, [&](Index at_i, Index at_y) {
      return rule.excess<Real>(s - source_opposite(at_i, at_y, c),
                               t - target_opposite(at_i, at_y, c), c);
    });
    f(i, y, c) = degree(i, y) > 0 ? sum * rule.result_scale : 0;
  }
};

/// f += the given field, or else the anchor.
struct AddTerms {
  Guidance guidance;
  CheckerField<double> f;

  WEFT_KERNEL void operator()(Index x, Index y, Index number) const {
    const Rgb<double> term =
        guidance.field != nullptr ? guidance.given(number) : guidance.anchor(x, y);
    for_rgb([&](int c) {
      if (c < guidance.channels) f(x, y, c) += term[c];
    });
  }
};

}  // namespace kernels

/// The planes must have clear margins. Unknowns on the target's edge also read the ring of pixels
/// outside the box.
template <Executor Ex>
void import_picture(const Domain<Ex>& domain, const Samples& picture, Checkerboard<float>& planes) {
  if (domain.rows().empty()) return;
  const Interval stored = domain.rows().grown(domain.halo());
  const kernels::Import import{picture, domain.channels(), planes};
  if (runs_ahead(domain.executor())) {  // One launch costs less than four that do less.
    domain.for_each({{-1, domain.width()}, stored}, import);
    return;
  }
  Range spans = domain.single_plane_spans(domain.halo());
  spans.cost = 8;
  Rectangle fast;
  if (Ex::shares_host_memory && picture.holds_rgb_bytes() && domain.channels() == 3) {
    const Interval columns{(picture.place.x.begin + 1) >> 1, picture.place.x.end >> 1};
    fast = Rectangle{spans.x, spans.y} & Rectangle{columns, picture.place.y};
  }
  const auto on = [&](Interval x, Interval y) { return Range{x, y, 1, spans.spans, spans.cost}; };
  if (fast.empty()) {
    domain.for_each(spans, import);
  } else if constexpr (Ex::shares_host_memory) {
    domain.for_each(on(fast.x, fast.y), kernels::ImportRgbBytes{picture, planes});
    for (const Range& rest :
         {on(spans.x, {spans.y.begin, fast.y.begin}), on(spans.x, {fast.y.end, spans.y.end}),
          on({0, fast.x.begin}, fast.y), on({fast.x.end, spans.x.end}, fast.y)})
      domain.for_each(rest, import);
  }
  domain.for_each({{-1, 0}, stored}, import);
  for (const Index y : {Index{-1}, domain.height()})
    domain.for_each({{0, domain.width()}, stored & Interval{y, y + 1}}, import);
}

template <Executor Ex>
void sum_edges(const Domain<Ex>& domain, const Guidance& guidance, Equation& equation) {
  ImportedPictures pictures(domain.arena(), domain.shape());
  clear_margins(domain.executor(), equation.f, pictures.source, pictures.target);
  import_picture(domain, guidance.source, pictures.source);
  import_picture(domain, guidance.target, pictures.target);
  const auto sum_in = [&]<class Real>(Real) {
    for (const Colour colour : both_colours) {
      domain.for_each(domain.spans(domain.halo() - 1),
                      kernels::RightHandSide<Real>{
                          .colour = colour,
                          .degree = equation.degree[colour],
                          .source = pictures.source[colour],
                          .source_opposite = pictures.source[opposite(colour)],
                          .target = pictures.target[colour],
                          .target_opposite = pictures.target[opposite(colour)],
                          .rule = guidance.rule,
                          .f = equation.f[colour],
                      });
    }
  };
  if constexpr (Ex::shares_host_memory) {
    if (guidance.has_whole_numbers()) return sum_in(float{});  // Both give the same bits.
  }
  sum_in(double{});
}

/// Computes the degree on all stored rows, and f on all but the outermost row of each halo.
template <Executor Ex>
Equation assemble_equation(const Domain<Ex>& domain, const Guidance& guidance, const Units& units) {
  Ex& ex = domain.executor();
  Equation equation(domain.arena(), domain.shape());
  equation.screening = guidance.colour_screening + guidance.steady_screening;
  equation.units = units;
  equation.degree.zero(ex);
  for_each_with_large(ex, domain.unknowns().range(domain.rows_within(domain.halo()), 2),
                      kernels::CountNeighbours{
                          domain.unknowns(), domain.pixels(), domain.region().has_free_boundary,
                          equation.screening > 0 ? least_degree : 0, equation.degree});
  if (guidance.field != nullptr) {
    equation.f.zero(ex);
  } else {
    sum_edges(domain, guidance, equation);
  }
  if (guidance.field != nullptr || equation.screening > 0) {
    for_each_pixel(ex, domain.unknowns(), domain.rows_within(domain.halo() - 1),
                   kernels::AddTerms{guidance, equation.f});
  }
  return equation;
}

}  // namespace weft::poisson
