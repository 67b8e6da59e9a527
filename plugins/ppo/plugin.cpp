// This file is compiled once for each family of executor.
#include <weft/sdk/family.hpp>

#include <ppo/operations.hpp>

#ifdef WEFT_GPU_FAMILY
#include <ppo/gpu/kernels.cuh>
#else
#include <ppo/cpu/kernels.hpp>
#endif

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "ppo";
  plugin.summary = "reinforcement learning by PPO";
#ifdef WEFT_GPU_FAMILY
  ppo::add_operations(family_operations(plugin).with_kernels<ppo::Kernels, ppo::GpuKernels>());
#else
  Plugin::Entry& entry = ppo::add_operations(
      family_operations(plugin).with_kernels<ppo::Kernels, ppo::cpu::TeamKernels>());
  entry.dependency = "oneDNN, for ppo and play";
  entry.load_dependency = [] { ppo::cpu::OneDnn::load(); };
#endif
}
