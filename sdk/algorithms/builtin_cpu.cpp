#include <algorithms/builtin.hpp>

template void weft::add_builtin_operations(Plugin&, const ExecutorFactory<CpuExecutor>&);
