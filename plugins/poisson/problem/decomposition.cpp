#include <poisson/problem/decomposition.hpp>

namespace weft::poisson {
namespace {

/// Multigrid's restriction reaches three rows past the last of the box.
constexpr Index least_halo = 3;

Partition balance(const Region& region, Communicator& communicator) {
  std::vector<Index> unknowns(region.height);
  for (Index y = 0; y < region.height; ++y) unknowns[y] = region.unknowns.count_in(y);
  return {communicator, unknowns, least_halo};
}

/// Jacobi cannot solve an island, where its two chains converge to different constants.
Sweep choose_sweep(const Arguments& arguments, const Region& region) {
  if (region.islands.empty()) {
    return arguments.sweep.value_or(arguments.method == Method::grid ? Sweep::jacobi
                                                                     : Sweep::red_black);
  }
  if (arguments.sweep == Sweep::jacobi) {
    throw InputError(
        "Jacobi sweeps never settle where the mask covers the whole target, or a whole visible "
        "piece of it; give --sweep red-black");
  }
  return Sweep::red_black;
}

/// The halo is swept too, so it is limited to an eighth of the thinnest slab. The default is the
/// number of half-sweeps that a CPU does in one pass through memory.
Index choose_half_sweeps_per_exchange(const Arguments& arguments, Sweep sweep,
                                      const Partition& partition) {
  if (arguments.method == Method::multigrid || !partition.is_shared()) return 0;
  const Index halves_per_sweep = sweep == Sweep::red_black ? 2 : 1;
  const Index wanted = arguments.sync_interval ? *arguments.sync_interval * halves_per_sweep : 64;
  return lesser(wanted, greater<Index>(partition.thinnest() / 8, least_halo - 1));
}

GridShape choose_shape(const Problem& problem, Interval rows, Index half_sweeps_per_exchange) {
  // The width is whole vectors, and reaches the last column of the first coarse level. The halo has
  // a row for each half-sweep between exchanges, and one more that is only read.
  return {.width = round_up(problem.region.width / 2 + 1, vector_width),
          .rows = rows,
          .halo = greater(half_sweeps_per_exchange + 1, least_halo),
          .channels = problem.channels};
}

}  // namespace

Decomposition::Decomposition(const Arguments& arguments, const Problem& problem,
                             Communicator& communicator)
    : partition(balance(problem.region, communicator)),
      sweep(choose_sweep(arguments, problem.region)),
      half_sweeps_per_exchange(choose_half_sweeps_per_exchange(arguments, sweep, partition)),
      shape(choose_shape(problem, partition.rows(), half_sweeps_per_exchange)) {}

// The target's rows above the box go to the first rank, and those below it to the last.
Interval Decomposition::output_rows(Interval target) const {
  const Interval ours = partition.rows();
  if (ours.empty()) return {target.end, target.end};
  return {ours.begin == 0 ? target.begin : ours.begin,
          ours.end == partition.height() ? target.end : ours.end};
}

}  // namespace weft::poisson
