#include <ppo/trainer/normalizer.hpp>

namespace weft::ppo {
namespace {

/// 1 / deviation. A feature that has varied by no more than rounding is left out until it does,
/// since its units are unknown.
float scale_of(const Moments& feature) {
  const double deviation = std::sqrt(feature.variance());
  return deviation > greater(2e-7 * std::abs(feature.mean()), 1e-30)
             ? static_cast<float>(1 / deviation)
             : 0;
}

/// The policy's outputs -1 and 1 stand for the bounds. If one of those is infinite, or the limit of
/// a type, 0 stands for the action nearest to 0.
void center(weft_action_range& range) {
  if (greater(-range.low, range.high) < 1e9F && range.low < range.high) {
    range.offset = (range.low + range.high) / 2;
    range.scale = (range.high - range.low) / 2;
  } else {
    range.offset = std::clamp(0.0F, range.low, range.high);
  }
}

}  // namespace

Scaling Normalizer::scaling(const Spaces& spaces) const {
  Scaling scaling = Scaling::identity(spaces);
  for (std::size_t i = 0; i < scaling.means.size() && moments[i].count > 1; ++i) {
    scaling.means[i] = static_cast<float>(moments[i].mean());
    scaling.scales[i] = scale_of(moments[i]);
  }
  const bool is_dim = brightest_pixel > 0 && brightest_pixel < half_white;
  scaling.pixel_scale = 1 / static_cast<float>(is_dim ? brightest_pixel : 255);
  if (scales_actions) std::ranges::for_each(scaling.actions, center);
  return scaling;
}

// The mean bounds the scale of returns that hardly vary.
float Normalizer::reward_scale() const {
  const Moments& of = moments.back();
  const double deviation =
      of.count > 0 ? std::sqrt(of.variance() + 1e-6 * of.mean() * of.mean()) : 0;
  return deviation > 1e-30 ? static_cast<float>(1 / deviation) : 1;
}

}  // namespace weft::ppo
