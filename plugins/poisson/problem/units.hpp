// Checks the pixels that the equation reads, and chooses its units from them.
#pragma once

#include <weft/sdk/ranks/slab.hpp>

#include <poisson/masks/device_sets.hpp>
#include <poisson/problem/guidance.hpp>

namespace weft::poisson {

/// A reduction over the visible pixels of a picture.
struct Survey {
  struct Value {
    double peak = 0;              ///< The largest magnitude.
    Index bad_x = 0, bad_y = -1;  ///< The last pixel that is a NaN, infinite or too large.
    bool has_colour = false;
  };

  WEFT_KERNEL Value operator()(const Value& a, const Value& b) const {
    const bool is_b_later = b.bad_y > a.bad_y || (b.bad_y == a.bad_y && b.bad_x > a.bad_x);
    return {greater(a.peak, b.peak), is_b_later ? b.bad_x : a.bad_x, is_b_later ? b.bad_y : a.bad_y,
            a.has_colour || b.has_colour};
  }
};

namespace kernels {

struct SurveyPixel {
  Samples picture;

  WEFT_KERNEL Survey::Value operator()(Index x, Index y) const {
    if (!picture.is_visible(x, y)) return {};
    const Rgb<double> own = picture.stored<double>(x, y);
    Survey::Value found{.has_colour = own[0] != own[1] || own[1] != own[2]};
    for_rgb([&](int c) {
      found.peak = greater(found.peak, magnitude(own[c]));
      if (!(magnitude(own[c]) <= 1e30)) found = {0, x, y};
    });
    return found;
  }
};

}  // namespace kernels

/// Refuses a NaN or an infinity, which would spread over the whole patch, and a source whose
/// colours a grey target would lose.
Units units_from(const Problem& problem, const Survey::Value& source, const Survey::Value& target);

/// `pixels` are the region's. Every rank must call it.
template <Executor Ex>
Units choose_units(const Slab<Ex>& slab, const PixelSetView& pixels, const Problem& problem) {
  const auto survey = [&](const Picture& picture, bool must_be_grey) -> Survey::Value {
    if (!picture.is_float() && !must_be_grey) return {.peak = picture.white()};
    Range range = pixels.range(slab.rows(), 4);
    range.y = slab.rows();
    return slab.reduce(
        range, Survey{},
        kernels::ReducePixels<Survey, kernels::SurveyPixel>{pixels, {picture.samples()}});
  };
  const Survey::Value source =
      problem.source ? survey(problem.source, problem.source_must_be_grey) : Survey::Value{};
  return units_from(problem, source, survey(problem.target, false));
}

}  // namespace weft::poisson
