// Thresholds are half of the mask's own peak, so that 0/1, 0/255 and soft masks all work.
#include <poisson/problem/mask.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace weft::poisson {
namespace {

using enum PixelFilter::Level;

Census::Value checked(const Census::Value& levels) {
  if (levels.has_nan) throw InputError("the mask holds a NaN; replace it with 0 or 1");
  return levels;
}

bool varies(const Census::Value& levels) { return levels.lowest < levels.highest; }
bool has_a_shape(const Census::Value& levels) { return levels.lowest < levels.highest / 2; }
bool has_black(const Census::Value& levels) { return levels.lowest < levels.highest / 4; }
float middle(const Census::Value& levels) { return levels.lowest / 2 + levels.highest / 2; }

PixelFilter with_level(PixelFilter filter, PixelFilter::Level level, PixelFilter::Band band = {}) {
  filter.level = level;
  filter.levels = band;
  return filter;
}

/// Whether the opaque part is a drawing in light and dark, and not one colour or a photo.
bool is_drawing(PixelFilter opaque, const Census::Value& colour, const TakeCensus& census) {
  if (!(colour.lowest < colour.highest / 8)) return false;
  opaque.levels = {colour.highest / 8, colour.highest * 7 / 8};
  return census(opaque, Among::all).count < colour.count / 10;
}

/// Whether the levels between the ground and the threshold are labels, and not a soft edge. Labels
/// are small whole numbers, or fill flat areas.
bool has_faint_labels(PixelFilter filter, const Census::Value& levels, const TakeCensus& census) {
  constexpr float most_labels = 32;
  filter.levels = {levels.lowest + levels.highest * 1e-6F,
                   std::nextafter(levels.highest / 2, 0.0F)};
  const Census::Value faint = census(filter, Among::all);
  if (faint.count == 0) return false;
  if (faint.lowest >= 1 && levels.highest <= most_labels) return true;
  return 3 * census(filter, Among::plateaus).count >= faint.count;
}

/// Whether the pixels that pass the filter are most of the border.
bool is_ground(const PixelFilter& filter, const TakeCensus& census) {
  return 2 * census(filter, Among::border).count > census({}, Among::border).count;
}

/// Whether the mask is painted in strong colour on a pale ground, which is most of its border.
bool is_colour_on_white(const PixelFilter& coloured, const TakeCensus& census) {
  return census(coloured, Among::all).count > 0 && !is_ground(coloured, census);
}

/// White may be 1, 255 or 65535 in any type, as masks are often converted without scaling.
bool is_black_and_white(const Census::Value& colour, const TakeCensus& census) {
  const float palest = census({darkest_colour}, Among::all).highest;
  return colour.lowest < colour.highest / 12 &&
         std::ranges::any_of(
             std::array{1.0F, 255.0F, 65535.0F},
             [&](float white) { return palest > 0.9F * white && palest < 1.25F * white; });
}

/// The middle tones of a soft edge only rise or fall. Those of a photo have many dips.
void refuse_photo(float peak, const TakeCensus& census) {
  const Index dips = census({brightest_colour, {peak / 4, peak * 3 / 4}}, Among::dips).count;
  if (dips < 4 || 200 * dips < census({brightest_colour, {.least = peak / 4}}, Among::all).count)
    return;
  if (is_ground({brightest_colour, {.most = 0}}, census)) {
    throw InputError(
        "the mask looks like a photo cut out on black; give --select nonzero to take all that is "
        "not black, or --select light to take the lighter half");
  }
  throw InputError(
      "the mask looks like a photo; paint the patch white and all the rest black, or split it by "
      "brightness with --select light or --select dark");
}

/// Splits the mask's range in the middle. Beside black every strong colour is light; otherwise
/// colours are told apart by their luma.
PixelFilter light_or_dark(const PixelFilter& opaque, bool is_light, const TakeCensus& census) {
  const Census::Value bright = checked(census(with_level(opaque, brightest_colour), Among::all));
  PixelFilter filter = with_level(opaque, has_black(bright) ? brightest_colour : luma);
  const float threshold = middle(census(filter, Among::all));
  (is_light ? filter.levels.least : filter.levels.most) = threshold;
  return filter;
}

PixelFilter read_as_told(const MaskFacts& mask, const PixelFilter& opaque,
                         const TakeCensus& census) {
  if (mask.select == Select::light || mask.select == Select::dark) {
    return light_or_dark(opaque, mask.select == Select::light, census);
  }
  if (mask.select == Select::alpha) {
    if (!mask.has_alpha) throw InputError("the mask has no alpha; leave out --select alpha");
    if (opaque.tests_alpha) return opaque;
    return {.tests_alpha = true, .alphas = {.least = middle(census({alpha}, Among::all))}};
  }
  constexpr PixelFilter::Band positive{.least = std::numeric_limits<float>::min()};
  const PixelFilter visible{.tests_alpha = mask.has_alpha, .alphas = positive};
  PixelFilter nonzero = with_level(visible, brightest_colour, positive);
  if (checked(census(nonzero, Among::all)).count > 0) return nonzero;
  if (opaque.tests_alpha) return visible;  // The labels are in alpha alone.
  throw InputError("the mask is empty: it is all black; paint the patch white");
}

[[noreturn]] void refuse_either_part() {
  throw InputError(
      "the mask has no black or transparent ground, so either part may be the patch; give --select "
      "light or --select dark");
}

[[noreturn]] void refuse_labels(bool has_light_ground) {
  if (has_light_ground) {
    throw InputError(
        "the mask has several shades on a light ground; give --select dark or --select light to "
        "take that half, or --select nonzero to take all that is not black");
  }
  throw InputError(
      "the mask has several labels or shades; give --select nonzero to take them all, or --select "
      "light to take the lighter half");
}

/// For a mask whose alpha has a shape.
PixelFilter read_cut_out(const MaskFacts& mask, const PixelFilter& opaque,
                         const TakeCensus& census) {
  if (mask.is_the_source()) return opaque;
  const PixelFilter light = with_level(opaque, brightest_colour);
  if (is_drawing(light, checked(census(light, Among::all)), census)) {
    throw InputError(
        "the mask has black, white and transparent parts; give --select light to take the white, "
        "or --select alpha to take all that is opaque");
  }
  if (has_faint_labels({alpha}, census({alpha}, Among::all), census)) {
    throw InputError(
        "the mask's alpha has several labels or shades; give --select nonzero to take them all, or "
        "--select alpha to take the more opaque half");
  }
  return opaque;
}

PixelFilter read_colours(bool has_alpha, const TakeCensus& census) {
  const Census::Value colour = checked(census({brightest_colour}, Among::all));
  if (has_alpha && !varies(colour) && varies(census({alpha}, Among::all))) {
    throw InputError(
        "the mask's only shape is a faint one in its alpha; give --select alpha to take the more "
        "opaque part");
  }
  if (colour.highest == 0) {
    throw InputError("the mask is empty: it is all black; paint the patch white");
  }
  const float threshold = colour.highest / 2;
  const PixelFilter light{brightest_colour, {.least = threshold}};
  refuse_photo(colour.highest, census);
  if (has_black(colour)) {
    if (has_faint_labels(light, colour, census)) refuse_labels(is_ground(light, census));
    if (is_ground(light, census) && !is_black_and_white(colour, census)) refuse_either_part();
    return light;
  }

  const Census::Value paleness = census({darkest_colour}, Among::all);
  if (!varies(colour) && !varies(paleness) && !varies(census({luma}, Among::all))) return light;
  const PixelFilter coloured{darkest_colour, {.most = threshold}};
  const bool has_colour = paleness.lowest < colour.lowest / 2;
  if (has_colour && paleness.highest > threshold && is_colour_on_white(coloured, census)) {
    return coloured;
  }
  refuse_either_part();
}

}  // namespace

PixelFilter read_alpha(const TakeCensus& census) {
  const Census::Value opacity = checked(census({alpha}, Among::all));
  if (opacity.highest == 0) {
    throw InputError("the mask is empty: it is all transparent; make the patch opaque");
  }
  return {.tests_alpha = has_a_shape(opacity), .alphas = {.least = opacity.highest / 2}};
}

PixelFilter read_mask(const MaskFacts& mask, const TakeCensus& census) {
  const PixelFilter opaque = mask.has_alpha ? read_alpha(census) : PixelFilter{};
  if (mask.select != Select::automatic) return read_as_told(mask, opaque, census);
  return opaque.tests_alpha ? read_cut_out(mask, opaque, census)
                            : read_colours(mask.has_alpha, census);
}

}  // namespace weft::poisson
