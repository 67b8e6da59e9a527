// Applies one AxisFilter along each of several axes, in as few passes as the kernels allow.
#pragma once

#include <weft/communicator.hpp>

#include <wavelets/kernels.hpp>
#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

/// The filters' axes ascend. An array's number among the inputs or the outputs has a binary digit
/// for each filter that has two of them, and the first filter's is the highest.
///
/// All arrays are dense, and are this rank's rows in the executor's memory. All ranks call it.
void filter_level(Kernels& kernels, Communicator& ranks, std::span<const AxisFilter> filters,
                  const Bands& inputs, const Bands& outputs, Finish finish = Finish::none);

/// An array's elements before an axis, and those after it.
Index outer_size(const Tensor& array, int axis);
Index inner_size(const Tensor& array, int axis);

}  // namespace weft::wavelets
