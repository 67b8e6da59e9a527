// A user's map of the noise, which has the deviation at each sample.
#pragma once

#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

/// Throws InputError if the map is complex or has negative numbers. It may have NaNs.
void check_noise_map(const Tensor& map);

/// A view of the map with the input's shape. The map has that shape, or that of the `axes` alone,
/// and then serves every channel. Throws InputError for any other.
Tensor broadcast_noise_map(const Tensor& map, const Shape& shape, const std::vector<int>& axes);

}  // namespace weft::wavelets
