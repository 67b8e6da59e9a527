// Weighted sums of dense arrays in the executor's memory.
#pragma once

#include <wavelets/kernels.hpp>

namespace weft::wavelets {

struct WeightedArray {
  double weight;
  Tensor array;
};

/// The terms are added in their order. `sum` may be one of the first three.
void combine(Kernels& kernels, const std::vector<WeightedArray>& terms, const Tensor& sum);

}  // namespace weft::wavelets
