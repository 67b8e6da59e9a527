// The list of built-in operations. A backend gets them all by supplying an executor.
#pragma once

#include <weft/sdk/cpu_executor.hpp>
#include <weft/sdk/plugin.hpp>

#include <algorithms/diagnostics.hpp>
#include <algorithms/flip/operation.hpp>
#include <algorithms/poisson/poisson.hpp>
#include <algorithms/rl/operations.hpp>
#include <algorithms/wavelet/operations.hpp>

namespace weft {

template <Executor Ex>
void add_builtin_operations(Plugin& plugin, const ExecutorFactory<Ex>& make_executor) {
  plugin.add<poisson::Poisson<Ex>>(
      "poisson", "Blends a patch of one image into another without a seam", make_executor);
  wavelet::add_operations(plugin, make_executor);
  flip::add_operation(plugin, make_executor);
  rl::add_operations(plugin, make_executor);
  plugin.add<diagnostics::Primitives<Ex>>("_primitives", "Scans, sorts and sums, for `weft check`",
                                          make_executor);
  plugin.add<diagnostics::Copy<Ex>>("_copy", "Times a copy within the backend's memory",
                                    make_executor);
}

// CPU backends differ only in their Team, so they share one compiled copy of the kernels.
extern template void flip::add_operation(Plugin&, const ExecutorFactory<CpuExecutor>&);
extern template void add_builtin_operations(Plugin&, const ExecutorFactory<CpuExecutor>&);

}  // namespace weft
