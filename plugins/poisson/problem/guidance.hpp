// Computes the right-hand side f of problem.hpp, in grey levels.
#pragma once

#include <poisson/problem/problem.hpp>

namespace weft::poisson {

/// The units of u and f.
struct Units {
  double level = 1;  ///< One grey level in the target's units. For floats it is their precision.
  double white = 1;  ///< In grey levels. For floats it is the largest value that takes part.
};

/// v(p, q) - b,  with a = S(p) - S(q),  b = T(p) - T(q),  and v one of
/// a,  (a + b) / 2,  or b where |b| > |a| and a elsewhere.
struct EdgeRule {
  /// Both pictures are scaled to this white. The scaling is exact at every bit depth, so gradients
  /// that are equal stay equal.
  static constexpr double common_white = 65535;

  Rgb<double> source_scales;
  double target_scale;
  double result_scale;     ///< Takes what excess() returns to grey levels.
  double prefer_stronger;  ///< 1 or 0

  /// A difference is NaN if the edge leaves that picture.
  template <class Real>
  [[nodiscard]] WEFT_KERNEL Real excess(Real in_source, Real in_target, Index c) const {
    const double first_two = c == 0 ? source_scales[0] : source_scales[1];
    const Real across = in_source * static_cast<Real>(c == 2 ? source_scales[2] : first_two);
    const Real a = is_nan(across) ? 0 : across;
    const Real b = in_target * static_cast<Real>(target_scale);
    // Also false where b is NaN: an edge that leaves the target does not exist.
    return static_cast<Real>(prefer_stronger) * magnitude(b) <= magnitude(a) ? a - b : 0;
  }
};

/// What a kernel sees of a Problem whose pictures are loaded.
struct Guidance {
  Guidance(const Problem& problem, const Units& units);

  Samples source, target, last_membrane;
  EdgeRule rule;
  double colour_screening, steady_screening;
  double per_level;     ///< Takes the target's units to grey levels.
  const double* field;  ///< Null unless f is given.
  int channels;

  /// Whether every excess is a whole number, which a float holds exactly.
  [[nodiscard]] bool has_whole_numbers() const {
    const auto is_whole = [](const Samples& picture) {
      return picture.white > 1 && !picture.takes_luma;
    };
    const double scale = EdgeRule::common_white / source.white;
    return is_whole(source) && is_whole(target) &&
           rule.source_scales == Rgb<double>{scale, scale, scale};
  }

  /// v(p, q) - (T(p) - T(q)), summed over the neighbours q = p + (dx, dy) for which takes(dx, dy).
  template <class Takes>
  [[nodiscard]] WEFT_KERNEL Rgb<double> sum_of_edges(Index x, Index y, const Takes& takes) const {
    const Rgb<float> s = source.colour(x, y);
    const Rgb<float> t = target.colour(x, y);
    Rgb<double> sum{};
    WEFT_ROLLED
    for (int side = 1; side < 9; side += 2) {
      const int dx = side % 3 - 1;
      const int dy = side / 3 - 1;
      if (!takes(dx, dy)) continue;
      const Rgb<float> next_s = source.colour(x + dx, y + dy);
      const Rgb<float> next_t = target.colour(x + dx, y + dy);
      for_rgb([&](int c) {
        sum[c] += rule.excess(double{s[c]} - next_s[c], double{t[c]} - next_t[c], c);
      });
    }
    for_rgb([&](int c) { sum[c] *= rule.result_scale; });
    return sum;
  }

  [[nodiscard]] WEFT_KERNEL Rgb<double> given(Index unknown) const {
    Rgb<double> f{};
    for_rgb([&](int c) { f[c] = c < channels ? field[unknown * channels + c] * per_level : 0; });
    return f;
  }

  /// The u of a plain paste: S - T, or half of that for the average. The membrane is u less this.
  [[nodiscard]] WEFT_KERNEL Rgb<double> paste(Index x, Index y) const {
    const Rgb<float> s = source.place.empty() ? Rgb<float>{} : source.colour(x, y);
    const Rgb<float> t = target.colour(x, y);
    Rgb<double> u{};
    if (is_nan(s[0])) return u;  // The mask overhangs the source.
    for_rgb([&](int c) {
      u[c] = (s[c] * rule.source_scales[c] - t[c] * rule.target_scale) * rule.result_scale;
    });
    return u;
  }

  /// The last frame's membrane, times its screening.
  [[nodiscard]] WEFT_KERNEL Rgb<double> steadying(Index x, Index y) const {
    if (!last_membrane.is_visible(x, y)) return {};
    Rgb<double> pull = last_membrane.stored<double>(x, y);
    for_rgb([&](int c) { pull[c] *= steady_screening * per_level; });
    return pull;
  }

  /// Each screening times the u that it pulls towards. A pixel that the last frame did not select
  /// had a u of zero.
  [[nodiscard]] WEFT_KERNEL Rgb<double> anchor(Index x, Index y) const {
    const Rgb<double> pasted = paste(x, y);
    const double share = colour_screening + (last_membrane.is_visible(x, y) ? steady_screening : 0);
    Rgb<double> pull = steadying(x, y);
    for_rgb([&](int c) { pull[c] += share * pasted[c]; });
    return pull;
  }
};

}  // namespace weft::poisson
