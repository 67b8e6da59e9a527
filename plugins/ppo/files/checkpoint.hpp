// All that training goes on from. The environments are not part of it: they begin new episodes.
#pragma once

#include <ppo/files/policy_file.hpp>
#include <ppo/trainer/history.hpp>
#include <ppo/trainer/learner.hpp>

namespace weft::ppo {

/// What must not change when a run goes on, by the flag that changes it.
Options identity_of(const EnvironmentSpec& environment, const Spaces& spaces, const Recipe& recipe,
                    bool normalizes);

/// Every rank has it all, so rank 0 gives the whole of each array and the others none of it.
Weights to_checkpoint(const Options& identity, const History& history, const Agent& agent,
                      const OptimizerState& optimizer, int rank);

/// These two throw InputError if it is from another run, or damaged.
History history_in(const Data& checkpoint, const Options& identity, const Spaces& spaces);
void restore(const Data& checkpoint, Agent& agent, OptimizerState& optimizer);

}  // namespace weft::ppo
