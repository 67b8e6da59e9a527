// `--method grid` on a CPU: tiles that fit the first-level cache, in the widest vectors.
#pragma once

#include <executors/cpu/executor.hpp>
#include <poisson/sweeps/grid_solver.hpp>

namespace weft::poisson::kernels {

// These override the run_half_sweeps() of grid_solver.hpp. Both launches have the same range.

void run_half_sweeps(CpuExecutor& ex, const Launch<RelaxGrid<false>>& first,
                     const Launch<RelaxGrid<false>>& second, Index count, Tile tile);
void run_half_sweeps(CpuExecutor& ex, const Launch<RelaxGrid<true>>& first,
                     const Launch<RelaxGrid<true>>& second, Index count, Tile tile);

}  // namespace weft::poisson::kernels
