// Adds the wavelet transforms and `denoise` to a plugin, for any executor.
#pragma once

#include <weft/sdk/operations.hpp>

#include <wavelets/kernels/kernels_on.hpp>

namespace weft::wavelets {

void add_operations(const Operations<Kernels>& operations);

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  add_operations(operations.template with_kernels<Kernels, KernelsOn<Ex>>());
}

}  // namespace weft::wavelets
