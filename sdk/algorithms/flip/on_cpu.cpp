#include <weft/sdk/cpu_executor.hpp>

#include <algorithms/flip/operation.hpp>

template void weft::flip::add_operation(Plugin&, const ExecutorFactory<CpuExecutor>&);
