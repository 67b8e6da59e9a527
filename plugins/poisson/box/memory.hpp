// The memory that a BoxSolve takes.
#pragma once

#include <poisson/problem/decomposition.hpp>

namespace weft::poisson {

/// Creates and destroys the buffers of a solve, for Arena::measure(). `output_bytes` are taken from
/// the arena whenever the result is written.
void rehearse_box_solve(Arena& arena, const Arguments& arguments, const Problem& problem,
                        const Decomposition& decomposition, Index output_bytes);

}  // namespace weft::poisson
