#include <poisson/problem/plan.hpp>

namespace weft::poisson {
namespace {

/// Multigrid's restriction reaches three rows past the last of the box.
constexpr Index least_halo = 3;

Partition balance(const Region& region, Communicator& communicator) {
  std::vector<Index> unknowns;
  unknowns.reserve(region.rows.size());
  for (const RowExtent::Value& row : region.rows) unknowns.push_back(row.count);
  return {communicator, unknowns, least_halo};
}

/// On an island, Jacobi's two chains settle on different constants.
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

/// The halo is swept too, so it is kept to a small part of the thinnest slab. By default it is as
/// deep as a CPU's pass through memory.
Index choose_turns_per_exchange(const Arguments& arguments, Sweep sweep,
                                const Partition& partition) {
  if (arguments.method == Method::multigrid || !partition.is_shared()) return 0;
  const Index turns_per_sweep = sweep == Sweep::red_black ? 2 : 1;
  const Index wanted = arguments.sync_interval ? *arguments.sync_interval * turns_per_sweep : 64;
  return lesser(wanted, greater<Index>(partition.thinnest() / 8, least_halo - 1));
}

/// The rows above the box go to its first rank, and those below to its last.
Interval choose_output_rows(const Region& region, const Partition& partition) {
  const Interval target = region.target.place.y;
  const Interval ours = partition.rows();
  if (ours.empty()) return {target.end, target.end};
  return {ours.begin == 0 ? target.begin : ours.begin,
          ours.end == region.height ? target.end : ours.end};
}

/// Counts whole grids, with their margins.
Index estimate_bytes(const Arguments& arguments, const Region& region, const Plan& plan) {
  const Index channels = region.target.colours();
  const auto points = [&](Index width, Index rows) {
    return (width + 24) * (rows + 2 * plan.halo);
  };
  const Index rows = plan.partition.rows().size();
  const Index pairs = points(region.width / 2, rows);

  Index coarse_points = 0;
  for (Index scale = 2; scale / 2 < greater(region.width, region.height); scale *= 2) {
    // Levels this coarse may be held whole by every rank.
    const bool whole = plan.partition.thinnest() < 8 * scale || region.width < 16 * scale;
    coarse_points += points(region.width / scale, (whole ? region.height : rows) / scale + 2);
  }

  // Bytes for a red and a black pixel. Phases that follow each other share their space.
  const Index equation = 2 * (4 + 8 * channels);
  const Index imported = 2 * (8 * channels);
  const Index multigrid = 24 * channels * pairs + (24 + 16 * channels) * coarse_points;
  Index solver = greater(imported * pairs, multigrid);
  if (arguments.method != Method::multigrid) {
    const Index copies = plan.sweep == Sweep::jacobi ? 3 : 2;  // f, and u in each chain.
    const Index state = arguments.method == Method::grid
                            ? 2 * (4 + 4 * channels * copies) * pairs
                            : 2 * (28 + (channels == 1 ? 4 : 16) * copies) * pairs;
    solver = 16 * channels * pairs + greater(solver, state);
    // Multigrid's equation first, and then its solution and a round's change.
    if (!arguments.iterations) solver += greater(equation, 32 * channels) * pairs;
  }
  if (!region.islands.empty()) {  // The solutions that are compared, less their means.
    solver += (arguments.method == Method::multigrid ? 16 : 32) * channels * pairs +
              std::ssize(region.islands.runs) * (Index{sizeof(Islands::Run)} + 16 * channels);
  }
  constexpr Index small_things = 1 << 20;
  return equation * pairs + solver + 64 * region.height + small_things;
}

/// The output, and the inputs that kernels cannot read where they are.
Index picture_bytes(const Region& region, const Plan& plan, bool shares_host_memory) {
  const auto copy_of = [&](const Picture& picture, Interval rows) {
    const bool in_place = shares_host_memory && picture.image.is_dense();
    return in_place ? 0 : (rows & picture.place.y).size() * picture.image.row_bytes();
  };
  return copy_of(region.source, plan.input_rows) +
         copy_of(region.target, plan.input_rows | plan.output_rows) +
         plan.output_rows.size() * region.target.image.row_bytes();
}

}  // namespace

void check_options(const Arguments& arguments) {
  if (arguments.method != Method::multigrid) return;
  const auto refuse = [](bool is_given, const char* flag) {
    if (!is_given) return;
    throw InputError(concat(
        flag,
        " is for sweeps, and multigrid does none; leave it out, or give --method equ or grid"));
  };
  refuse(arguments.iterations.has_value(), "-n");
  refuse(arguments.sweep.has_value(), "--sweep");
  refuse(arguments.residual_interval > 0, "--residual-interval");
}

Plan::Plan(const Arguments& arguments, const Region& region, Context& context,
           bool shares_host_memory)
    : partition(balance(region, context.communicator())),
      sweep(choose_sweep(arguments, region)),
      turns_per_exchange(choose_turns_per_exchange(arguments, sweep, partition)),
      halo(greater(turns_per_exchange + 1, least_halo)),  // A row for each turn, and one to read.
      input_rows(partition.rows().grown(halo + (region.target_is_cut_out ? 1 : 0))),
      output_rows(choose_output_rows(region, partition)),
      bytes(estimate_bytes(arguments, region, *this) +
            picture_bytes(region, *this, shares_host_memory)) {}

}  // namespace weft::poisson
