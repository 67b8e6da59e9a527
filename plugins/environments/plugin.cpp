// This file is compiled once for each family of executor.
#include <weft/sdk/family.hpp>

#include <environments/operations.hpp>

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "environments";
  plugin.summary = "environments for reinforcement learning";
  environments::add_operations(family_operations(plugin));
}
