// Reserves a run's memory before the run starts, so that a job that cannot fit is refused at once.
#pragma once

#include <poisson/problem/decomposition.hpp>

namespace weft::poisson {

/// The size of this rank's rows of the output.
Index output_bytes(const Region& region, const Decomposition& decomposition);

/// Throws InputError if the run and its output do not fit.
void reserve_memory(Arena& arena, const Arguments& arguments, const Region& region,
                    const Decomposition& decomposition, bool shares_host_memory);

}  // namespace weft::poisson
