// Arrays whose rows are shared among ranks. A rank's part says where it lies in the whole.
#pragma once

#include <weft/communicator.hpp>

#include <wavelets/engine.hpp>

namespace weft::wavelets {

inline Interval own_rows(const Communicator& ranks, Index height) {
  return Interval{0, height}.part(ranks.rank(), ranks.ranks());
}

inline Interval rows_in(const Tensor& part) {
  return Interval{0, part.shape(0)}.shifted(part.raw().offset[0]);
}

/// Uninitialised: these rows of an array of that shape.
DeviceTensor allocate_rows(Arena& arena, weft_dtype dtype, std::vector<Index> shape, Interval rows);

/// A copy of the `wanted` rows, from whichever ranks have them. `extend` makes those outside the
/// array. All ranks call it, each with its dense part.
DeviceTensor fetch_rows(Engine& engine, Communicator& ranks, const Tensor& part, Interval wanted,
                        const std::function<Extension(Index)>& extend = {});

}  // namespace weft::wavelets
