#include <algorithms/builtin.hpp>

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "serial";
  plugin.summary = "one thread, on any processor";
  plugin.aliases = {"gcc"};
  plugin.rank = 10;
  plugin.probe = [] { return std::vector{processor_name() + ", 1 thread"}; };
  add_builtin_operations<CpuExecutor>(plugin, [](const Context& context) {
    return std::make_unique<CpuExecutor>(context, std::make_unique<SerialTeam>(), Simd::baseline);
  });
}
