// Adds the wavelet transforms and `denoise` to a plugin, for any executor.
#pragma once

#include <weft/sdk/operations.hpp>

#include <wavelets/kernels/kernels_on.hpp>

namespace weft::wavelets {

void add_operations(const Operations<Kernels>& operations);
void add_continuous(const Operations<Kernels>& operations);

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  const auto on_kernels = operations.template with_kernels<Kernels, KernelsOn<Ex>>();
  add_operations(on_kernels);
  add_continuous(on_kernels);
}

}  // namespace weft::wavelets
