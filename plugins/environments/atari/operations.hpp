// `atari`, on any executor. batch/step.hpp has the step of an environment.
#pragma once

#include <environments/atari/add.hpp>
#include <environments/atari/kernels_on.hpp>

namespace weft::atari {

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  add_operations(operations.template with_kernels<Kernels, KernelsOn<Ex>>());
}

}  // namespace weft::atari
