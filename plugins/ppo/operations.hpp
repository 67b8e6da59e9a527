// `ppo`, `play` and `export`, on any executor. ppo.cpp has the algorithm.
#pragma once

#include <ppo/kernels_on.hpp>
#include <ppo/operations/add.hpp>

namespace weft::ppo {

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  add_operations(operations.template with_kernels<Kernels, KernelsOn<Ex>>());
}

}  // namespace weft::ppo
