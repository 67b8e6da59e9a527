// For a source file that weft_add_operations() compiles once for each family of executor:
//
//   void weft::define_plugin(Plugin& plugin) {
//     plugin.name = "mine";
//     family_operations(plugin).add<Blur>("blur", "Blurs a picture");
//   }
//
// The build defines WEFT_FAMILY as the family's name, and WEFT_GPU_FAMILY for every family but cpu.
// A build without CMake defines neither, and gives the family cpu.
#pragma once

#ifndef WEFT_FAMILY
#define WEFT_FAMILY "cpu"
#endif

#include <weft/sdk/memory/device_tensor.hpp>
#include <weft/sdk/operations.hpp>

#ifdef WEFT_GPU_FAMILY
#include <executors/gpu/executor.cuh>
#else
#include <executors/cpu/executor.hpp>
#endif

namespace weft {

#ifdef WEFT_GPU_FAMILY
using FamilyExecutor = gpu::GpuExecutor;
#else
using FamilyExecutor = CpuExecutor;
#endif

/// Makes the plugin one of this family's. Its operations run on every backend of the family.
inline Operations<FamilyExecutor> family_operations(Plugin& plugin) {
  plugin.family = WEFT_FAMILY;
  return {plugin, [](Context& context) { return std::make_shared<FamilyExecutor>(context); }};
}

}  // namespace weft
