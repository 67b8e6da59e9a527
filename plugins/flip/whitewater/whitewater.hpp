// The sub-step of spray, foam and bubbles. diffuse.hpp has the model.
#pragma once

#include <flip/grid/boundaries.hpp>

namespace weft::flip {

/// Moves, ages and emits the diffuse particles, once the grid's velocity is ready.
void advance_whitewater(Kernels& kernels, const Scene& scene, const Fields& fields,
                        const Boundaries& boundaries, const StepTimes& times, Particles& diffuse);

}  // namespace weft::flip
