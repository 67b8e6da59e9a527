// Adds `dwt`, `idwt` and `denoise` to a plugin, for any executor.
#pragma once

#include <weft/sdk/operations.hpp>

#include <wavelets/kernels/kernels_on.hpp>

namespace weft::wavelets {

void add_operations(Operations<Kernels> operations);

template <Executor Ex>
void add_operations(Operations<Ex> operations) {
  add_operations(operations.template behind<Kernels, KernelsOn<Ex>>());
}

}  // namespace weft::wavelets
