// `ppo`, `play` and the environments, on any executor.
#pragma once

#include <weft/sdk/cpu_executor.hpp>
#include <weft/sdk/plugin.hpp>

#include <algorithms/rl/engine.hpp>

namespace weft::rl {

template <Executor Ex>
std::unique_ptr<Engine> make_engine(std::unique_ptr<Ex> ex, const Context& /*context*/) {
  return std::make_unique<EngineOn<Ex>>(std::move(ex));
}

/// With oneDNN, and a lane for each thread.
std::unique_ptr<Engine> make_engine(std::unique_ptr<CpuExecutor> ex, const Context& context);

/// Adds an internal operation through which `weft doctor` tries to load oneDNN.
void add_onednn_need(Plugin& plugin);

using EngineFactory = ExecutorFactory<Engine>;

void add_ppo(Plugin& plugin, const EngineFactory& make);
void add_play(Plugin& plugin, const EngineFactory& make);
void add_pong(Plugin& plugin, const EngineFactory& make);
void add_cartpole(Plugin& plugin, const EngineFactory& make);
void add_update(Plugin& plugin, const EngineFactory& make);

template <Executor Ex>
void add_operations(Plugin& plugin, const ExecutorFactory<Ex>& make_executor) {
  const EngineFactory make = [make_executor](Context& context) {
    return make_engine(make_executor(context), context);
  };
  for (const auto add : {add_ppo, add_play, add_pong, add_cartpole, add_update}) add(plugin, make);
  if constexpr (std::is_same_v<Ex, CpuExecutor>) add_onednn_need(plugin);
}

}  // namespace weft::rl
