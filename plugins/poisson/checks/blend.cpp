#include "poisson/checks/blend.hpp"

#include <weft/gather.hpp>

namespace weft::test {

BoundBlend::BoundBlend(const Blend& blend, Operation& poisson)
    : source_(blend.source), mask_(blend.mask.value_or(Raster(1, 1))), target_(blend.target) {
  poisson.port("source") = source_.tensor();
  poisson.port("mask") = blend.mask ? mask_.tensor() : Tensor();
  poisson.port("target") = target_.tensor();
}

Blended run_bound(Solver& solver, Communicator& ranks, const Raster& target) {
  Blended result;
  result.progress = solver.run();
  result.converged = solver.converged();
  std::vector<std::byte> storage;
  const Tensor whole = gather(ranks, solver.port("output"), storage);
  result.picture = ranks.rank() == 0 ? Raster(whole) : target;
  broadcast(ranks, std::as_writable_bytes(std::span(result.picture.samples)));
  return result;
}

Blended run(const Blend& blend, Options options, Placement placement, const Registry& backends) {
  std::vector<std::string> warnings;
  options.emplace_back("from", Value::List{blend.from[0], blend.from[1]});
  options.emplace_back("at", Value::List{blend.at[0], blend.at[1]});
  options.emplace_back("gradient", blend.gradient);
  placement.log = [&](LogLevel, const std::string& message) { warnings.push_back(message); };
  placement = backends.place("poisson", placement);
  const auto solver = backends.create<Solver>("poisson", options, placement);
  const BoundBlend bound(blend, *solver);
  Blended result = run_bound(*solver, *placement.communicator, blend.target);
  result.warnings = std::move(warnings);
  return result;
}

}  // namespace weft::test
