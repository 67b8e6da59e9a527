// Thresholds are half of the mask's own peak, so that 0/1, 0/255 and soft masks all work.
#include <poisson/masks/mask.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace weft::poisson {
namespace {

using enum PixelFilter::Level;

constexpr PixelFilter::Bounds positive{.least = std::numeric_limits<float>::min()};

LevelStatistics::Value checked(const LevelStatistics::Value& levels) {
  if (levels.has_nan) throw InputError("the mask holds a NaN; replace it with 0 or 1");
  return levels;
}

bool varies(const LevelStatistics::Value& levels) { return levels.lowest < levels.highest; }
bool has_contrast(const LevelStatistics::Value& levels) {
  return levels.lowest < levels.highest / 2;
}
bool has_black(const LevelStatistics::Value& levels) { return levels.lowest < levels.highest / 4; }
float middle(const LevelStatistics::Value& levels) {
  return levels.lowest / 2 + levels.highest / 2;
}

PixelFilter with_level(PixelFilter filter, PixelFilter::Level level,
                       PixelFilter::Bounds bounds = {}) {
  filter.level = level;
  filter.levels = bounds;
  return filter;
}

/// Whether the opaque part of the mask is a drawing in light and dark, and not one colour or a
/// photo.
bool is_drawing(PixelFilter opaque, const LevelStatistics::Value& colour,
                const MeasureLevels& measure) {
  if (!(colour.lowest < colour.highest / 8)) return false;
  opaque.levels = {colour.highest / 8, colour.highest * 7 / 8};
  return measure(opaque, PixelSubset::all).count < colour.count / 10;
}

constexpr float most_small_labels = 32;

/// The levels between the background and the threshold.
PixelFilter faint_part(PixelFilter::Level level, const LevelStatistics::Value& levels) {
  return {level,
          {levels.lowest + levels.highest * 1e-6F, std::nextafter(levels.highest / 2, 0.0F)}};
}

/// Whether the pixels that pass the filter are most of the border.
bool is_background(const PixelFilter& filter, const MeasureLevels& measure) {
  return 2 * measure(filter, PixelSubset::border).count > measure({}, PixelSubset::border).count;
}

/// The highest level that a lossy file's noise reaches on a black ground.
float noise_ceiling(const LevelStatistics::Value& levels) { return levels.highest / 8; }

/// Whether the mask has a soft edge or a lossy file's noise, which exact labels never have. A JPEG
/// of low quality also rounds a black ground up to 1 or 2, so that only its ripples reach 0.
bool is_inexact(PixelFilter::Level level, const LevelStatistics::Value& levels,
                const MeasureLevels& measure) {
  PixelFilter faint = faint_part(level, levels);
  const auto count = [&](PixelSubset subset) { return measure(faint, subset).count; };
  // Among small labels, a slope is more likely an outline that has a label of its own.
  if (levels.highest > most_small_labels &&
      8 * count(PixelSubset::slopes) > count(PixelSubset::all) - count(PixelSubset::plateaus))
    return true;
  faint.levels = {std::max(faint.levels.least, positive.least), noise_ceiling(levels)};
  return is_background(faint, measure);
}

/// Whether a level is white or nearly so, in 8 or 16 bits.
bool is_full(float level) {
  return std::ranges::any_of(std::array{255.0F, 65535.0F},
                             [&](float white) { return level > 0.9F * white && level <= white; });
}

bool is_mostly_flat(const PixelFilter& filter, const MeasureLevels& measure) {
  const Index flat = measure(filter, PixelSubset::plateaus).count;
  return flat > 0 && 3 * flat >= measure(filter, PixelSubset::all).count;
}

/// Whether the levels between the background and the threshold are labels, and not a soft edge.
/// Labels are small whole numbers, or fill flat areas, or lead up to nothing brighter.
bool has_faint_labels(PixelFilter::Level level, const LevelStatistics::Value& levels,
                      const MeasureLevels& measure) {
  PixelFilter filter = faint_part(level, levels);
  LevelStatistics::Value faint = measure(filter, PixelSubset::all);
  if (faint.count == 0) return false;
  if (faint.lowest >= 1 && levels.highest <= most_small_labels) return true;
  if (is_inexact(level, levels, measure)) {
    filter.levels.least = std::max(filter.levels.least, noise_ceiling(levels));
    faint = measure(filter, PixelSubset::all);
  }
  if (is_mostly_flat(filter, measure)) return true;
  // The soft edge of a white patch has regions too, if it was enlarged by repeating pixels.
  const bool is_white_patch =
      is_full(levels.highest) &&
      measure({level, {.least = 0.9F * levels.highest}}, PixelSubset::all).count > faint.count / 2;
  if (!is_white_patch && 2 * measure(filter, PixelSubset::regions).count > faint.count) return true;
  filter.levels.least = levels.highest / 4;  // A JPEG's ripples have summits, but lower ones.
  const Index summits = measure(filter, PixelSubset::summits).count;
  return summits > 0 && 4 * summits >= 3 * measure(filter, PixelSubset::all).count;
}

/// Whether labels number or colour the objects on a ground of 0. Beside white, the others may as
/// well be shades that are not meant to be selected, and beside a full colour, a JPEG's noise.
bool marks_objects(const LevelStatistics::Value& colour, const MeasureLevels& measure) {
  if (colour.lowest != 0 || is_full(measure({darkest_colour}, PixelSubset::all).highest))
    return false;
  if (is_inexact(brightest_colour, colour, measure)) return false;
  const float least_label = is_full(colour.highest) ? noise_ceiling(colour) : 1;
  return measure(faint_part(brightest_colour, colour), PixelSubset::all).lowest >= least_label;
}

/// Whether the mask is painted in a strong colour on a pale background.
bool is_colour_on_white(const PixelFilter& coloured, const MeasureLevels& measure) {
  return measure(coloured, PixelSubset::all).count > 0 && !is_background(coloured, measure);
}

/// White may be 1, 255 or 65535 in any type, as masks are often converted without scaling.
bool is_black_and_white(const LevelStatistics::Value& colour, const MeasureLevels& measure) {
  const float palest = measure({darkest_colour}, PixelSubset::all).highest;
  return colour.lowest < colour.highest / 12 &&
         std::ranges::any_of(
             std::array{1.0F, 255.0F, 65535.0F},
             [&](float white) { return palest > 0.9F * white && palest < 1.25F * white; });
}

/// Throws if the mask looks like a photo. The middle tones of a soft edge only rise or fall, while
/// those of a photo have many local minima.
void refuse_photo(float peak, const MeasureLevels& measure) {
  const Index local_minima =
      measure({brightest_colour, {peak / 4, peak * 3 / 4}}, PixelSubset::local_minima).count;
  if (local_minima < 4 ||
      200 * local_minima < measure({brightest_colour, {.least = peak / 4}}, PixelSubset::all).count)
    return;
  if (is_background({brightest_colour, {.most = 0}}, measure)) {
    throw InputError(
        "the mask looks like a photo cut out on black; give --select nonzero to take all that is "
        "not black, or --select light to take the lighter half");
  }
  throw InputError(
      "the mask looks like a photo; paint the patch white and all the rest black, or split it by "
      "brightness with --select light or --select dark");
}

/// Splits the mask's range of levels in the middle. If the mask has black, every strong colour
/// counts as light; otherwise colours are compared by their luma.
PixelFilter light_or_dark(const PixelFilter& opaque, bool is_light, const MeasureLevels& measure) {
  const LevelStatistics::Value bright =
      checked(measure(with_level(opaque, brightest_colour), PixelSubset::all));
  PixelFilter filter = with_level(opaque, has_black(bright) ? brightest_colour : luma);
  const float threshold = middle(measure(filter, PixelSubset::all));
  (is_light ? filter.levels.least : filter.levels.most) = threshold;
  return filter;
}

PixelFilter read_with_select(const MaskInfo& mask, const PixelFilter& opaque,
                             const MeasureLevels& measure) {
  if (mask.select == Select::light || mask.select == Select::dark) {
    return light_or_dark(opaque, mask.select == Select::light, measure);
  }
  if (mask.select == Select::alpha) {
    if (!mask.has_alpha) throw InputError("the mask has no alpha; leave out --select alpha");
    if (opaque.tests_alpha) return opaque;
    return {.tests_alpha = true, .alphas = {.least = middle(measure({alpha}, PixelSubset::all))}};
  }
  const PixelFilter visible{.tests_alpha = mask.has_alpha, .alphas = positive};
  PixelFilter nonzero = with_level(visible, brightest_colour, positive);
  if (checked(measure(nonzero, PixelSubset::all)).count > 0) return nonzero;
  if (opaque.tests_alpha) return visible;  // The labels are in alpha alone.
  throw NothingSelected("the mask is empty: it is all black; paint the patch white");
}

[[noreturn]] void refuse_ambiguous() {
  throw InputError(
      "the mask has no black or transparent ground, so either part may be the patch; give --select "
      "light or --select dark, or choose among labels with --label");
}

[[noreturn]] void refuse_labels(bool has_light_background) {
  if (has_light_background) {
    throw InputError(
        "the mask has several shades on a light ground; give --select dark or --select light to "
        "take that half, --select nonzero to take all that is not black, or --label to choose");
  }
  throw InputError(
      "the mask has several labels or shades; give --label to choose among them, --select nonzero "
      "to take all above 0, or --select light to take the lighter half");
}

/// Reads a mask that has both opaque and transparent parts.
PixelFilter read_with_transparency(const MaskInfo& mask, const PixelFilter& opaque,
                                   const MeasureLevels& measure) {
  if (mask.is_the_source()) return opaque;
  const PixelFilter light = with_level(opaque, brightest_colour);
  if (is_drawing(light, checked(measure(light, PixelSubset::all)), measure)) {
    throw InputError(
        "the mask has black, white and transparent parts; give --select light to take the white, "
        "or --select alpha to take all that is opaque");
  }
  if (has_faint_labels(alpha, measure({alpha}, PixelSubset::all), measure)) {
    throw InputError(
        "the mask's alpha has several labels or shades; give --select nonzero to take them all, or "
        "--select alpha to take the more opaque half");
  }
  return opaque;
}

PixelFilter read_colours(bool has_alpha, const MeasureLevels& measure) {
  const LevelStatistics::Value colour = checked(measure({brightest_colour}, PixelSubset::all));
  if (has_alpha && !varies(colour) && varies(measure({alpha}, PixelSubset::all))) {
    throw InputError(
        "the mask's only shape is a faint one in its alpha; give --select alpha to take the more "
        "opaque part");
  }
  if (colour.highest == 0) {
    if (colour.lowest < 0) throw InputError("the mask has nothing above 0; choose with --label");
    throw NothingSelected("the mask is empty: it is all black; paint the patch white");
  }
  const float threshold = colour.highest / 2;
  const PixelFilter light{brightest_colour, {.least = threshold}};
  refuse_photo(colour.highest, measure);
  if (has_black(colour)) {
    if (has_faint_labels(brightest_colour, colour, measure)) {
      const bool has_light_background = is_background(light, measure);
      const bool are_small = colour.highest <= most_small_labels;
      if (marks_objects(colour, measure) && (are_small || !has_light_background))
        return {brightest_colour, positive};
      refuse_labels(has_light_background);
    }
    if (is_background(light, measure) && !is_black_and_white(colour, measure)) refuse_ambiguous();
    return light;
  }

  const LevelStatistics::Value paleness = measure({darkest_colour}, PixelSubset::all);
  if (!varies(colour) && !varies(paleness) && !varies(measure({luma}, PixelSubset::all)))
    return light;
  const PixelFilter coloured{darkest_colour, {.most = threshold}};
  const bool has_colour = paleness.lowest < colour.lowest / 2;
  if (has_colour && paleness.highest > threshold && is_colour_on_white(coloured, measure)) {
    const PixelFilter pale{darkest_colour,
                           {std::nextafter(threshold, colour.highest), 0.8F * paleness.highest}};
    if (is_mostly_flat(pale, measure) && !is_background(pale, measure)) refuse_labels(true);
    return coloured;
  }
  refuse_ambiguous();
}

/// The rules ask for some statistics more than once, and each costs a pass over the mask.
MeasureLevels memoised(const MeasureLevels& measure) {
  struct Entry {
    PixelFilter filter;
    PixelSubset subset;
    LevelStatistics::Value statistics;
  };
  return [&measure, known = std::vector<Entry>()](const PixelFilter& filter,
                                                  PixelSubset subset) mutable {
    for (const Entry& entry : known) {
      if (entry.filter == filter && entry.subset == subset) return entry.statistics;
    }
    known.push_back({filter, subset, measure(filter, subset)});
    return known.back().statistics;
  };
}

}  // namespace

PixelFilter read_alpha(const MeasureLevels& measure) {
  const LevelStatistics::Value opacity = checked(measure({alpha}, PixelSubset::all));
  if (opacity.highest == 0) {
    throw NothingSelected("the mask is empty: it is all transparent; make the patch opaque");
  }
  return {.tests_alpha = has_contrast(opacity), .alphas = {.least = opacity.highest / 2}};
}

PixelFilter read_mask(const MaskInfo& mask, const MeasureLevels& measure_anew) {
  const MeasureLevels measure = memoised(measure_anew);
  const PixelFilter opaque = mask.has_alpha ? read_alpha(measure) : PixelFilter{};
  if (mask.select != Select::automatic) return read_with_select(mask, opaque, measure);
  return opaque.tests_alpha ? read_with_transparency(mask, opaque, measure)
                            : read_colours(mask.has_alpha, measure);
}

Matte read_matte(Select select, bool has_alpha, float white, bool is_frame,
                 const MeasureLevels& measure) {
  if (select == Select::nonzero)
    throw InputError("--select nonzero makes a hard mask; leave it out, or leave out --matte");
  if (select == Select::alpha && !has_alpha)
    throw InputError("the mask has no alpha; leave out --select alpha");
  const auto alpha_matters = [&] {
    const LevelStatistics::Value alphas = measure({alpha}, PixelSubset::all);
    return varies(alphas) || alphas.highest == 0;
  };
  const bool takes_alpha =
      select == Select::alpha || (select == Select::automatic && has_alpha && alpha_matters());
  const PixelFilter::Level level = takes_alpha ? alpha : brightest_colour;
  const LevelStatistics::Value levels = checked(measure({level}, PixelSubset::all));
  // Masks are often converted without scaling: from 0 and 1 to bytes, or from integers to floats.
  if (white == 1 && levels.highest >= 2) white = levels.highest > 319 ? 65535 : 255;
  if (levels.highest == 1 && !takes_alpha && !is_frame) white = 1;
  if (select == Select::dark) return {{level, {.most = std::nextafter(white, 0.0F)}}, white, 0};
  if (levels.highest <= 0)
    throw NothingSelected(
        "the mask is empty: it is all black or transparent; paint the patch white");
  return {{level, positive}, 0, white};
}

}  // namespace weft::poisson
