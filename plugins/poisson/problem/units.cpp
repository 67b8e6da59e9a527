#include <poisson/problem/units.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace weft::poisson {
namespace {

/// With white at 1.
double checked_peak(const Survey::Value& found, const Picture& picture, const char* name) {
  if (found.bad_y >= 0) {
    throw InputError(concat("the ", name, " has a NaN, an infinity or a value beyond 1e30 at ",
                            found.bad_x - picture.place.x.begin, ",",
                            found.bad_y - picture.place.y.begin,
                            ", in or next to the patch; mend it, or mask it out"));
  }
  return found.peak / picture.white();
}

}  // namespace

Units units_from(const Problem& problem, const Survey::Value& source, const Survey::Value& target) {
  const double source_peak = checked_peak(source, problem.source, problem.source_name);
  const double target_peak = checked_peak(target, problem.target, problem.target_name);
  if (problem.source_must_be_grey && source.has_colour) {
    throw InputError(
        "the patch is in colour and the target is grey; convert the target to colour, or give "
        "--luma");
  }
  Units units{.level = problem.target.white() / problem.edited().white(),
              .white = problem.edited().white()};
  if (problem.edited().is_float()) {
    const double field_peak = problem.field ? problem.field->peak : 0;
    const double peak = problem.curve == Curve::logarithm
                            ? 1
                            : std::max({source_peak, target_peak, field_peak, 1e-30});
    units.level = std::exp2(std::ilogb(peak)) * std::numeric_limits<float>::epsilon();
    units.white = peak / units.level;
  }
  // Near black, a small change of the light is a large one of the stored value.
  if (problem.curve == Curve::srgb) units.level /= Srgb::steepest_slope;
  return units;
}

}  // namespace weft::poisson
