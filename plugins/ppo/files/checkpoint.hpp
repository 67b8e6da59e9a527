// The state that training resumes from. It leaves out the environments, which begin new episodes.
#pragma once

#include <ppo/files/policy_file.hpp>
#include <ppo/trainer/history.hpp>
#include <ppo/trainer/learner.hpp>

namespace weft::ppo {

/// The settings that a resumed run must keep. Most are named after the option that sets them.
Options identity_of(const EnvironmentSpec& environment, const Spaces& spaces,
                    const Hyperparameters& hyperparameters, bool normalizes);

/// All ranks hold the same state, so rank 0 gives the whole of each array and the others no rows.
OwnedData to_checkpoint(const Options& identity, const EnvironmentSpec& environment,
                        const History& history, const Agent& agent, const OptimizerState& optimizer,
                        int rank);

/// The size of the arrays that to_checkpoint() copies.
Index checkpoint_bytes(const Agent& agent, const OptimizerState& optimizer);

/// Whether a run that resumes from it must read Gymnasium's spaces as release 1.0 did.
bool has_plain_spaces(const Data& checkpoint);

/// The total steps that the run was first given. Nothing if there is no checkpoint, or one of
/// version 1.
std::optional<Index> planned_steps_in(const Data& checkpoint);

// These two throw InputError if the checkpoint is damaged, or is from a run with another identity.
History history_in(const Data& checkpoint, const Options& identity, const Spaces& spaces);
void restore(const Data& checkpoint, Agent& agent, OptimizerState& optimizer);

}  // namespace weft::ppo
