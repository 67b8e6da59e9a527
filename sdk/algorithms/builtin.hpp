// The list of built-in operations. A backend gets them all by supplying an executor.
#pragma once

#include <weft/sdk/cpu_executor.hpp>
#include <weft/sdk/plugin.hpp>

#include <algorithms/diagnostics.hpp>
#include <algorithms/flip/operations.hpp>
#include <algorithms/poisson/operations.hpp>
#include <algorithms/rl/operations.hpp>
#include <algorithms/wavelet/operations.hpp>

namespace weft {

template <Executor Ex>
void add_builtin_operations(Plugin& plugin, const ExecutorFactory<Ex>& make_executor) {
  poisson::add_operations(plugin, make_executor);
  wavelet::add_operations(plugin, make_executor);
  flip::add_operations(plugin, make_executor);
  rl::add_operations(plugin, make_executor);
  diagnostics::add_operations(plugin, make_executor);
}

// CPU backends differ only in their Team, so they share one compiled copy of the kernels.
extern template void flip::add_operations(Plugin&, const ExecutorFactory<CpuExecutor>&);
extern template void add_builtin_operations(Plugin&, const ExecutorFactory<CpuExecutor>&);

}  // namespace weft
