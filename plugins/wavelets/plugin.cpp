// This file is compiled once for each family of executor.
#include <weft/sdk/family.hpp>

#include <wavelets/operations.hpp>

#ifdef WEFT_GPU_FAMILY
#include <wavelets/gpu/strategy.cuh>
#endif

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "wavelets";
  plugin.summary = "wavelet transforms and denoising";
  wavelets::add_operations(family_operations(plugin));
}
