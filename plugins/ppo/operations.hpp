// `ppo`, `play` and the environments, on any executor.
#pragma once

#include <executors/cpu/executor.hpp>
#include <weft/sdk/operations.hpp>

#include <ppo/engine.hpp>

namespace weft::ppo {

void add_ppo(Operations<Engine> operations);
void add_play(Operations<Engine> operations);
void add_pong(Operations<Engine> operations);
void add_cartpole(Operations<Engine> operations);
void add_update(Operations<Engine> operations);

inline void add_operations(const Operations<Engine>& operations) {
  for (const auto add : {add_ppo, add_play, add_pong, add_cartpole, add_update}) add(operations);
}

/// With oneDNN, and a lane for each thread.
void add_operations(Operations<CpuExecutor> operations);

template <Executor Ex>
void add_operations(Operations<Ex> operations) {
  add_operations(operations.template behind<Engine, EngineOn<Ex>>());
}

}  // namespace weft::ppo
