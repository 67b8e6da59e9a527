// This file is compiled once for each family of executor.
#include <weft/sdk/family.hpp>

#include <environments/atari/add.hpp>

#ifdef WEFT_GPU_FAMILY
#include <environments/atari/gpu/kernels.cuh>
using FamilyKernels = weft::atari::GpuKernels;
#else
#include <environments/atari/cpu/kernels.hpp>
using FamilyKernels = weft::atari::cpu::TeamKernels;
#endif

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "atari";
  plugin.summary = "the Atari 2600";
  atari::add_operations(family_operations(plugin).with_kernels<atari::Kernels, FamilyKernels>());
}
