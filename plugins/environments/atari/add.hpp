// Adds `atari` and `_atari` to a plugin.
#pragma once

#include <weft/sdk/operations.hpp>

#include <environments/atari/kernels.hpp>

namespace weft::atari {

void add_operations(const Operations<Kernels>& operations);

}  // namespace weft::atari
