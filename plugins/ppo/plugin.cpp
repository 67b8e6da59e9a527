// This file is compiled once for each family of executor.
#include <weft/sdk/family.hpp>

#include <ppo/operations.hpp>

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "ppo";
  plugin.summary = "reinforcement learning by PPO";
  ppo::add_operations(family_operations(plugin));
}
