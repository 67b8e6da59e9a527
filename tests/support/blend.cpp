#include "support/blend.hpp"

namespace weft::test {

const Registry& registry() {
  static const Registry built({WEFT_PLUGIN_DIR});
  return built;
}

Blended run(const Blend& blend, Options options, Placement placement) {
  Blended result;
  options.emplace_back("from", Value::List{blend.from[0], blend.from[1]});
  options.emplace_back("at", Value::List{blend.at[0], blend.at[1]});
  options.emplace_back("gradient", blend.gradient);
  placement.log = [&](LogLevel, const std::string& message) { result.warnings.push_back(message); };
  const auto solver = registry().create<Solver>("poisson", options, placement);

  const Packed source(blend.source);
  const Packed target(blend.target);
  const Packed mask(blend.mask.value_or(Raster(1, 1)));
  solver->port("source") = source.tensor();
  solver->port("target") = target.tensor();
  if (blend.mask) solver->port("mask") = mask.tensor();
  result.progress = solver->run();
  result.converged = solver->converged();
  result.picture = Raster(solver->port("output"));
  result.first_row = solver->port("output").raw().offset[0];
  return result;
}

}  // namespace weft::test
