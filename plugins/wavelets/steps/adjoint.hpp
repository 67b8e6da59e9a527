// The transposes of the matrices of one level along one axis. They are the inverse and the forward
// transform only for an orthogonal wavelet in periodization mode.
#pragma once

#include <weft/communicator.hpp>

#include <wavelets/kernels.hpp>
#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

// The layout has one axis and one level. The arrays are dense, and are this rank's rows.

void adjoint_of_synthesis(Kernels& kernels, Communicator& ranks, const Layout& step,
                          const Tensor& signal, const Bands& halves);

void adjoint_of_analysis(Kernels& kernels, Communicator& ranks, const Layout& step,
                         const Bands& halves, const Tensor& signal);

}  // namespace weft::wavelets
