// Assembles the discrete Poisson equation of Perez, Gangnet and Blake (2003).
//
// The result is T + u: the target, plus a correction u that is zero at the known pixels. For each
// unknown pixel p, with q running over its neighbours in the target that are not transparent,
//
//   degree(p) u(p) - sum u(q) = f(p) = sum [v(p, q) - (T(p) - T(q))]
//
// where v is the gradient to follow and degree(p) counts the q. So the mask enters only through the
// degree, which is stored as 0 at known pixels, and a first guess of u = 0 is the target itself.
#pragma once

#include <poisson/problem/domain.hpp>
#include <poisson/problem/weighted_field.hpp>

#include <cmath>
#include <limits>

namespace weft::poisson {

/// A reduction. It finds the largest magnitude among the pixels that the equation reads, and the
/// last such pixel that is a NaN, infinite or too large.
struct PeakSearch {
  struct Value {
    double peak = 0;
    Index bad_x = 0, bad_y = -1;
  };

  WEFT_KERNEL Value operator()(const Value& a, const Value& b) const {
    const bool is_b_later = b.bad_y > a.bad_y || (b.bad_y == a.bad_y && b.bad_x > a.bad_x);
    const Value& later = is_b_later ? b : a;
    return {greater(a.peak, b.peak), later.bad_x, later.bad_y};
  }
};

namespace kernels {

/// Computes the degrees of one colour. Each point of the range is a run of columns.
template <class Runs>
struct CountNeighbours {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  Runs mask;
  PixelFilter selection;
  Rectangle window, target;
  Colour colour;
  Index width;
  Field<float> degree;

  WEFT_KERNEL void operator()(Index run, Index y, Index /*plane*/) const {
    const Interval own = Runs::columns_of(run, {0, width});
    for (Index i = own.begin; i < own.end; ++i) degree(i, y) = 0;
    if (!window.y.contains(y)) return;
    const Index odd = parity(colour, y);
    const int above_and_below = int{y > target.y.begin} + int{y + 1 < target.y.end};
    const Interval columns = window.x & Interval{2 * own.begin, 2 * own.end - 1}.shifted(odd);
    mask.for_each_passing(selection, columns, y, [&](Interval equal_pixels) {
      const Interval ours{(equal_pixels.begin + 1 - odd) / 2, (equal_pixels.end + 1 - odd) / 2};
      for (Index i = ours.begin; i < ours.end; ++i) {
        const Index x = 2 * i + odd;
        degree(i, y) = static_cast<float>(above_and_below + int{x > target.x.begin} +
                                          int{x + 1 < target.x.end});
      }
    });
  }
};

/// Recounts the degree of each unknown without its transparent neighbours.
template <class T>
struct ExcludeTransparent {
  static constexpr bool baseline_only = true;
  static constexpr bool vectorises_itself = true;

  Pixels<T> target;
  CheckerField<float> degree;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    if (degree(x, y) == 0) return;
    degree(x, y) =
        static_cast<float>(int{target.is_visible(x - 1, y)} + int{target.is_visible(x + 1, y)} +
                           int{target.is_visible(x, y - 1)} + int{target.is_visible(x, y + 1)});
  }
};

WEFT_KERNEL inline bool is_near_unknown(const CheckerField<float>& degree, Index x, Index y) {
  return degree(x, y) + degree(x - 1, y) + degree(x + 1, y) + degree(x, y - 1) + degree(x, y + 1) >
         0;
}

/// Returns 1 where a pixel that the equation reads is not grey.
template <class T>
struct FindColour {
  static constexpr bool baseline_only = true;

  Pixels<T> pixels;
  CheckerField<float> degree;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    if (!is_near_unknown(degree, x, y) || !pixels.is_visible(x, y)) return 0;
    return pixels(x, y, 0) == pixels(x, y, 1) && pixels(x, y, 1) == pixels(x, y, 2) ? 0 : 1;
  }
};

template <class T>
struct FindPeak {
  static constexpr bool baseline_only = true;

  Pixels<T> pixels;
  Index colours;
  CheckerField<float> degree;

  WEFT_KERNEL PeakSearch::Value operator()(Index x, Index y, Index /*plane*/) const {
    PeakSearch::Value found;
    if (!is_near_unknown(degree, x, y) || !pixels.is_visible(x, y)) return found;
    for (Index c = 0; c < colours; ++c) {
      const auto size = magnitude<double>(pixels(x, y, c));
      if (!(size <= 1e30)) return {0, x, y};
      found.peak = greater(found.peak, size);
    }
    return found;
  }
};

/// Copies a picture into planes of floats, with NaN beyond its edges and where it is transparent.
template <class T>
struct Import {
  static constexpr bool baseline_only = true;

  Pixels<T> pixels;
  Index colours, planes;
  Colour colour;
  Field<float> to;

  WEFT_KERNEL void operator()(Index i, Index y, Index /*plane*/) const {
    const Index x = 2 * i + parity(colour, y);
    float r = std::numeric_limits<float>::quiet_NaN();
    float g = r;
    float b = r;
    if (pixels.is_visible(x, y)) {
      r = static_cast<float>(pixels(x, y, 0));
      g = static_cast<float>(pixels(x, y, colours / 2));
      b = static_cast<float>(pixels(x, y, colours - 1));
    }
    if (planes == 1) {
      to(i, y) = colours == 1 ? r : static_cast<float>(0.299 * r + 0.587 * g + 0.114 * b);
    } else {
      to(i, y, 0) = r;
      to(i, y, 1) = g;
      to(i, y, 2) = b;
    }
  }
};

/// f(p) = sum [v(p, q) - b],  with a = S(p) - S(q),  b = T(p) - T(q),  and v one of
/// a,  (a + b) / 2,  or b where |b| > |a| and a elsewhere.
struct RightHandSide {
  /// Both images are scaled to this white. The scaling is exact at every bit depth, so gradients
  /// that are equal stay equal.
  static constexpr double common_white = 65535;

  Colour colour;
  Field<float> degree, source, source_opposite, target, target_opposite;
  double source_scale, target_scale, result_scale;
  double prefer_stronger;  // 1 or 0
  Field<double> f;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    const double s = source(i, y, c);
    const double t = target(i, y, c);
    const double sum = sum_neighbours(colour, i, y, [&](Index at_i, Index at_y) {
      const double across = (s - source_opposite(at_i, at_y, c)) * source_scale;
      const double a = is_nan(across) ? 0 : across;  // The edge leaves the source.
      const double b = (t - target_opposite(at_i, at_y, c)) * target_scale;
      // Also false where b is NaN: an edge that leaves the target does not exist.
      return prefer_stronger * magnitude(b) <= magnitude(a) ? a - b : 0;
    });
    f(i, y, c) = degree(i, y) > 0 ? sum * result_scale : 0;
  }
};

}  // namespace kernels

/// The largest magnitude among the pixels that the equation reads; for integers, white. Refuses a
/// NaN or an infinity there, since it would spread over the whole patch.
template <Executor Ex>
double checked_peak(const Domain<Ex>& domain, const Equation& equation, const Picture& picture,
                    const char* name) {
  const PeakSearch::Value found = picture.visit([&]<class T>(const Pixels<T>& pixels) {
    if constexpr (std::is_integral_v<T>) {
      return PeakSearch::Value{.peak = white<T>};
    } else {
      return domain.reduce({{0, domain.region().width}, domain.rows()}, PeakSearch{},
                           kernels::FindPeak<T>{pixels, picture.colours(), equation.degree});
    }
  });
  if (found.bad_y >= 0) {
    throw InputError(concat("the ", name, " has a NaN, an infinity or a value beyond 1e30 at ",
                            found.bad_x - picture.place.x.begin, ",",
                            found.bad_y - picture.place.y.begin,
                            ", in or next to the patch; mend it, or mask it out"));
  }
  return found.peak;
}

/// Refuses a source whose colours a grey target would lose.
template <Executor Ex>
void require_grey(const Domain<Ex>& domain, const Equation& equation, const Picture& source) {
  const double found = source.visit([&]<class T>(const Pixels<T>& pixels) {
    return domain.reduce({{0, domain.region().width}, domain.rows()}, Max{},
                         kernels::FindColour<T>{pixels, equation.degree});
  });
  if (found > 0) {
    throw InputError(
        "the patch is in colour and the target is grey; convert the target to colour, or give "
        "--luma");
  }
}

/// The planes must have clear margins. Unknowns on the target's edge also read the ring of pixels
/// outside the box.
template <Executor Ex>
void import_picture(const Domain<Ex>& domain, const Picture& picture, Checkerboard<float>& planes) {
  if (domain.rows().empty()) return;
  const Interval stored = domain.rows().grown(domain.halo());
  picture.visit([&]<class T>(const Pixels<T>& pixels) {
    for (const Colour colour : both_colours) {
      const kernels::Import<T> import{pixels, picture.colours(), domain.channels(), colour,
                                      planes[colour]};
      if (runs_ahead(domain.executor())) {  // One launch costs less than four that do less.
        domain.for_each({{-1, domain.width()}, stored}, import);
        continue;
      }
      domain.for_each(domain.single_plane_spans(domain.halo()), import);
      domain.for_each({{-1, 0}, stored}, import);
      for (const Index y : {Index{-1}, domain.height()}) {
        domain.for_each({{0, domain.width()}, stored & Interval{y, y + 1}}, import);
      }
    }
  });
}

/// Computes the degree on all stored rows, and f on all but the outermost row of each halo.
template <Executor Ex>
Equation assemble_equation(const Domain<Ex>& domain, const Arguments& arguments) {
  const Gradient gradient = arguments.gradient;
  const Region& region = domain.region();
  Equation equation(domain.arena(), domain.shape());
  clear_margins(domain.executor(), equation.degree, equation.f);
  region.mask.visit([&]<class T>(const Pixels<T>& mask) {
    using Runs = kernels::MaskRuns<T, Ex::shares_host_memory>;
    for (const Colour colour : both_colours) {
      domain.for_each(Runs::range_of({{0, domain.width()}, domain.rows_within(domain.halo())}),
                      kernels::CountNeighbours<Runs>{{mask},
                                                     region.selection,
                                                     region.window,
                                                     region.target.place,
                                                     colour,
                                                     domain.width(),
                                                     equation.degree[colour]});
    }
  });
  if (region.target_has_transparency) {
    region.target.visit([&]<class T>(const Pixels<T>& target) {
      domain.for_each({{0, region.width}, domain.rows_within(domain.halo())},
                      kernels::ExcludeTransparent<T>{target, equation.degree});
    });
  }

  const double source_peak = checked_peak(domain, equation, region.source, "source");
  const double target_peak = checked_peak(domain, equation, region.target, "target");
  if (region.source.colours() > region.target.colours() && !arguments.takes_luma) {
    require_grey(domain, equation, region.source);
  }
  equation.white = region.target.white();
  if (region.target.is_float()) {
    const double peak = greater(greater(source_peak / region.source.white(), target_peak), 1e-30);
    equation.level = std::exp2(std::ilogb(peak)) * std::numeric_limits<float>::epsilon();
    equation.white = peak / equation.level;
  }

  if (arguments.weights) {
    assemble_weighted_field(domain, arguments, equation);
    return equation;
  }

  ImportedPictures pictures(domain.arena(), domain.shape());
  clear_margins(domain.executor(), pictures.source, pictures.target);
  import_picture(domain, region.source, pictures.source);
  import_picture(domain, region.target, pictures.target);
  constexpr double common_white = kernels::RightHandSide::common_white;
  const double to_levels = region.target.white() / common_white / equation.level;
  for (const Colour colour : both_colours) {
    domain.for_each(domain.spans(domain.halo() - 1),
                    kernels::RightHandSide{
                        .colour = colour,
                        .degree = equation.degree[colour],
                        .source = pictures.source[colour],
                        .source_opposite = pictures.source[opposite(colour)],
                        .target = pictures.target[colour],
                        .target_opposite = pictures.target[opposite(colour)],
                        .source_scale = common_white / region.source.white(),
                        .target_scale = common_white / region.target.white(),
                        .result_scale = gradient == Gradient::avg ? to_levels / 2 : to_levels,
                        .prefer_stronger = gradient == Gradient::max ? 1.0 : 0.0,
                        .f = equation.f[colour],
                    });
  }
  return equation;
}

}  // namespace weft::poisson
