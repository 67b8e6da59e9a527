// The operation `cwt`.
#pragma once

#include <weft/sdk/operations.hpp>

#include <wavelets/kernels.hpp>

namespace weft::wavelets {

void add_cwt(const Operations<Kernels>& operations);

}  // namespace weft::wavelets
