// This file is compiled once for each family of executor.
#include <weft/sdk/family.hpp>

#include <poisson/operations.hpp>

#ifdef WEFT_GPU_FAMILY
#include <poisson/gpu/block_limits.cuh>
#include <poisson/gpu/tiles.cuh>
#else
#include <poisson/cpu/tiles.hpp>
#endif

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "poisson";
  plugin.summary = "Poisson image editing";
  poisson::add_operations(family_operations(plugin));
}
