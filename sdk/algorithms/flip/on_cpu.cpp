#include <weft/sdk/cpu_executor.hpp>

#include <algorithms/flip/operations.hpp>

template void weft::flip::add_operations(Plugin&, const ExecutorFactory<CpuExecutor>&);
