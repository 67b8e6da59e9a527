// Arrays whose rows are divided among ranks. A rank's part records its offset in the whole.
#pragma once

#include <weft/communicator.hpp>

#include <wavelets/kernels.hpp>

namespace weft::wavelets {

inline Interval own_rows(const Communicator& ranks, Index height) {
  return Interval{0, height}.part(ranks.rank(), ranks.ranks());
}

inline Interval rows_in(const Tensor& part) {
  return Interval{0, part.shape(0)}.shifted(part.raw().offset[0]);
}

/// This rank's rows of a whole array.
inline Tensor own_part(const Communicator& ranks, const Tensor& whole) {
  const Interval rows = own_rows(ranks, whole.shape(0));
  return whole.rows(rows.begin, rows.size());
}

/// The shape of the array that `part` is some rows of.
inline std::vector<Index> whole_shape(const Tensor& part) {
  std::vector<Index> shape = part.shape();
  shape[0] = part.raw().global_shape[0];
  return shape;
}

/// These rows of an array of that shape, dense and uninitialised.
DeviceTensor allocate_rows(Kernels& kernels, Storage storage, weft_dtype dtype,
                           std::vector<Index> shape, Interval rows);

/// A dense, uninitialised array with the shape of `part` and its offset in the whole.
DeviceTensor allocate_like(Kernels& kernels, Storage storage, const Tensor& part, weft_dtype dtype);

/// A copy of the `wanted` rows, from whichever ranks have them. `extend` defines the rows outside
/// the array. All ranks call it, each with its part, which on a device must be dense.
DeviceTensor fetch_rows(Kernels& kernels, Communicator& ranks, const Tensor& part, Interval wanted,
                        const std::function<Extension(Index)>& extend = {});

}  // namespace weft::wavelets
