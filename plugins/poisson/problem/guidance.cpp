#include <poisson/problem/guidance.hpp>

namespace weft::poisson {
namespace {

EdgeRule rule_for(const Problem& problem, const Units& units) {
  constexpr double common_white = EdgeRule::common_white;
  Rgb<double> source_scales = problem.gains;
  for (double& scale : source_scales) scale *= common_white / problem.source.white();
  const double to_levels = problem.target.white() / common_white / units.level;
  return {.source_scales = source_scales,
          .target_scale = common_white / problem.target.white(),
          .result_scale = problem.gradient == Gradient::avg ? to_levels / 2 : to_levels,
          .prefer_stronger = problem.gradient == Gradient::max ? 1.0 : 0.0};
}

}  // namespace

Guidance::Guidance(const Problem& problem, const Units& units)
    : source(problem.source.samples()),
      target(problem.target.samples()),
      last_membrane(problem.last_membrane.samples()),
      rule(rule_for(problem, units)),
      colour_screening(problem.colour_screening),
      steady_screening(problem.steady_screening),
      per_level(1 / units.level),
      field(problem.field ? problem.field->loaded.view.data<double>() : nullptr),
      channels(static_cast<int>(problem.channels)) {}

}  // namespace weft::poisson
