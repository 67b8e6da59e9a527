#include "formats/image/exr/codec/alpha.hpp"

#include <algorithm>
#include <span>

namespace weft::formats {
namespace {

/// Calls visit(colour, alpha) for each colour sample of the pixels that are not opaque.
template <class Visit>
void for_each_translucent(const Tensor& pixels, const Visit& visit) {
  const Index last = pixels.shape(2) - 1;
  float* const end = pixels.data<float>() + pixels.size();
  for (auto* pixel = pixels.data<float>(); pixel != end; pixel += last + 1) {
    if (pixel[last] == 1) continue;
    for (float& colour : std::span(pixel, last)) visit(colour, pixel[last]);
  }
}

/// A pixel glows if dividing would make it far brighter than white and than any translucent pixel.
float glow_of(const Tensor& pixels) {
  float brightest = 1;
  for_each_translucent(pixels, [&](float colour, float) {
    if (std::isfinite(colour)) brightest = std::max(brightest, std::abs(colour));
  });
  float glow = 0;
  for_each_translucent(pixels, [&](float colour, float alpha) {
    if (std::isfinite(colour) && std::abs(colour) > 16 * brightest * std::abs(alpha))
      glow = std::max({glow, 2 * std::abs(alpha), 0x1p-10F});
  });
  return glow;
}

}  // namespace

bool is_opacity(const Tensor& pixels) {
  bool is_in_range = true;
  for_each_translucent(pixels, [&](float, float alpha) {
    if (std::isfinite(alpha) && std::abs(alpha - 0.5F) > 1.25F) is_in_range = false;
  });
  return is_in_range;
}

float divide_by_alpha(const Tensor& pixels) {
  const float glow = glow_of(pixels);
  for_each_translucent(pixels, [&](float& colour, float alpha) {
    if (const float factor = alpha_factor(alpha, glow); factor != 0) colour /= factor;
  });
  return glow;
}

}  // namespace weft::formats
