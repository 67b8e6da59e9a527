// Thresholds are half of the mask's own peak, so that 0/1, 0/255 and soft masks all work.
#include <algorithms/poisson/mask.hpp>

namespace weft::poisson {
namespace {

using enum PixelFilter::Level;

Census::Value checked(const Census::Value& levels) {
  if (levels.has_nan) throw InputError("the mask holds a NaN; replace it with 0 or 1");
  return levels;
}

bool has_a_shape(const Census::Value& levels) { return levels.lowest < levels.highest / 2; }

/// Whether the opaque part is a drawing in light and dark, and not one colour or a photo.
bool is_drawing(PixelFilter opaque, const Census::Value& colour, const TakeCensus& census) {
  if (!(colour.lowest < colour.highest / 8)) return false;
  opaque.levels = {colour.highest / 8, colour.highest * 7 / 8};
  return census(opaque).count < colour.count / 10;
}

}  // namespace

PixelFilter read_alpha(const TakeCensus& census) {
  const Census::Value opacity = checked(census({alpha}));
  if (opacity.highest == 0) {
    throw InputError("the mask is empty: it is all transparent; make the patch opaque");
  }
  return {.tests_alpha = has_a_shape(opacity), .alphas = {.least = opacity.highest / 2}};
}

PixelFilter read_mask(bool has_alpha, const TakeCensus& census, const Context& context) {
  const PixelFilter opaque = has_alpha ? read_alpha(census) : PixelFilter{};
  PixelFilter light = opaque;
  light.level = brightest_colour;
  const Census::Value colour = checked(census(light));
  if (opaque.tests_alpha && !is_drawing(light, colour, census)) return opaque;

  if (colour.highest == 0) {
    throw InputError("the mask is empty: it is all black; paint the patch white");
  }
  const float threshold = colour.highest / 2;
  light.levels.least = threshold;
  if (has_a_shape(colour)) return light;

  // Nothing is dark. Strong colour on a light ground is then the patch.
  const Census::Value paleness = census({darkest_colour});
  if (paleness.lowest < threshold && paleness.highest > threshold) {
    return {darkest_colour, {.most = threshold}};
  }
  if (colour.lowest < colour.highest || paleness.lowest < paleness.highest) {
    context.warn("the mask has no dark or transparent part, so all of it is selected");
  }
  return light;
}

bool hidden_colours_are_erased(const TakeCensus& census) {
  const Census::Value hidden =
      census({.level = brightest_colour, .tests_alpha = true, .alphas = {.most = 0}});
  return hidden.count > 1 && hidden.lowest == hidden.highest;
}

}  // namespace weft::poisson
