// Each file in this folder has one operation, and a function that adds it to a plugin.
#pragma once

#include <weft/sdk/operations.hpp>

#include <ppo/kernels.hpp>

namespace weft::ppo {

inline void exempt_from_rounding(Laws& laws) {
  for (const Law law : {Law::threads, Law::ranks, Law::backends})
    laws.exempt(law, "a network's sums then round otherwise, and the episodes drift apart");
}

void add_export(const Operations<Kernels>& operations);
void add_play(const Operations<Kernels>& operations);
void add_update(const Operations<Kernels>& operations);

/// Adds `ppo` and the operations above. Returns the entry of `ppo`. It is defined in train.cpp.
Plugin::Entry& add_operations(const Operations<Kernels>& operations);

}  // namespace weft::ppo
