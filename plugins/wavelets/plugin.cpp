// This file is compiled once for each family of executor. The families here have passes of their
// own, which take the place of SeparablePasses.
#include <weft/sdk/family.hpp>

#include <wavelets/operations.hpp>

#ifdef WEFT_GPU_FAMILY
#include <wavelets/gpu/passes.cuh>
using FamilyPasses = weft::wavelets::gpu::Passes;
#else
#include <wavelets/cpu/passes.hpp>
using FamilyPasses = weft::wavelets::cpu::Passes;
#endif

void weft::define_plugin(Plugin& plugin) {
  using FamilyKernels = wavelets::KernelsOn<FamilyExecutor, FamilyPasses>;
  plugin.name = "wavelets";
  plugin.summary = "wavelet transforms and denoising";
  wavelets::add_operations(
      family_operations(plugin).with_kernels<wavelets::Kernels, FamilyKernels>());
}
