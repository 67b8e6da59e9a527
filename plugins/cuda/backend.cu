// libbackend_cuda.so when nvcc compiles it, and libbackend_hip.so when hipcc does.
#include <algorithms/builtin.hpp>

#include "executor.cuh"
#include "poisson_tiles.cuh"
#include "wavelet_strategy.cuh"

#ifdef __HIPCC__
// On gfx1030, advection needs more than the 128 registers that a block of 1024 leaves a thread.
template <class Kernel>
inline constexpr int weft::gpu::block_limit<weft::flip::InRows<Kernel>> = 512;
#endif

void weft::define_plugin(Plugin& plugin) {
  plugin.name = gpu::backend_name;
  plugin.summary = concat(gpu::vendor, " GPUs");
  plugin.rank = 40;
  if (plugin.name == "hip") {
    plugin.stands_in_for = "cuda";
    plugin.rank = 30;
  }
  plugin.probe = gpu::list_devices;
  add_builtin_operations<gpu::GpuExecutor>(
      plugin, [](const Context& context) { return std::make_unique<gpu::GpuExecutor>(context); });
}
