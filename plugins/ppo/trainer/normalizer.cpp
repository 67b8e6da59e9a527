#include <ppo/trainer/normalizer.hpp>

namespace weft::ppo {
namespace {

/// 1 / deviation. A feature that has varied by no more than rounding is left out until it does,
/// since its units are unknown.
float scale_of(const Moments& feature) {
  const double deviation = std::sqrt(feature.variance());
  return deviation > greater(2e-7 * std::abs(feature.mean()), 1e-18)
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
  for (std::size_t c = 0; c < brightest_pixels.size(); ++c) {
    const double brightest = brightest_pixels[c];
    scaling.pixel_scales[c] =
        1 / static_cast<float>(brightest > 0 && brightest < half_white ? brightest : 255);
  }
  if (scales_actions) std::ranges::for_each(scaling.actions, center);
  return scaling;
}

bool Normalizer::has_dim_channels() const {
  return std::ranges::any_of(brightest_pixels,
                             [](double brightest) { return brightest < half_white; });
}

bool Normalizer::add(const std::vector<Moments>& added) {
  bool is_in_range = true;
  for (std::size_t i = 0; i < moments.size(); ++i) {
    const bool is_feature = i + 1 < moments.size();
    const double scale = moments[i].count > 1 ? scale_of(moments[i]) : 1;
    moments[i] += added[i];
    if (is_feature && scale * std::sqrt(moments[i].variance()) > 1e4) is_in_range = false;
  }
  return is_in_range;
}

// The mean bounds the scale of returns that hardly vary.
float Normalizer::reward_scale() const {
  const Moments& of = moments.back();
  const double deviation =
      of.count > 0 ? std::sqrt(of.variance() + 1e-6 * of.mean() * of.mean()) : 0;
  return deviation > 1e-30 ? static_cast<float>(1 / deviation) : 1;
}

}  // namespace weft::ppo
