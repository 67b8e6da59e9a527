// This file is compiled once for each family of executor.
#include <weft/sdk/family.hpp>

#include <diagnostics/operations.hpp>

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "diagnostics";
  plugin.summary = "probes of an executor, for `weft check` and the benchmarks";
  diagnostics::add_operations(family_operations(plugin));
}
