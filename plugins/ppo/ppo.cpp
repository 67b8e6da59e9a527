// Proximal policy optimisation (Schulman et al., 2017). On several ranks it is decentralised
// distributed PPO (Wijmans et al., 2020): each rank has its own environments and a copy of the
// agent.
//
//   repeat:
//     run the policy for T steps in each of N environments
//     estimate the advantages A, and the value's targets, by GAE
//     for K epochs, for each minibatch of the N T samples, take a gradient step on
//       L = -min(r A, clip(r, 1 - e, 1 + e) A) + c1 (V - target)^2 - c2 entropy
//
// Here r is the probability of a sample's action now, divided by that when it was taken.
//
// trainer/ has the parts of this loop, network/ the agent, files/ the policy and the checkpoint,
// and operations/ what a host sees. They launch kernels only through kernels.hpp.
#include <weft/sdk/random.hpp>

#include <ppo/trainer/trainer.hpp>

namespace weft::ppo {

void Trainer::iterate() {
  const Index steps_left = config_.total_steps - history_.steps;
  const Index environments = hyperparameters_.environments;
  const Index length = lesser(hyperparameters_.rollout_steps, ceil_div(steps_left, environments));

  collect_rollout(length);
  const bool is_in_range = update_statistics();  // On a GPU, the host waits only here.
  rollout_.estimate_advantages(static_cast<float>(hyperparameters_.gamma),
                               static_cast<float>(hyperparameters_.lambda),
                               history_.normalizer.reward_scale());
  if (is_in_range) {
    learner_.update(rollout_, ceil_div(length * environments, hyperparameters_.batch_size),
                    static_cast<double>(steps_left) / static_cast<double>(config_.total_steps));
  }

  // The scaling changes only now, so that the update has seen the same inputs as the rollout.
  agent_.set_scaling(scaling());
  ++history_.updates;
}

// A slow rank is preempted once it has a quarter of its steps and enough other ranks have finished.
void Trainer::collect_rollout(Index length) {
  const double enough_ranks = config_.preempt * ranks_.ranks();
  const bool may_preempt = ranks_.ranks() - 1 >= enough_ranks;
  const auto is_preempted = [&] {
    return may_preempt && 4 * rollout_.length() >= length && ranks_.ranks_ahead() >= enough_ranks;
  };
  const std::uint64_t seed =
      seed_for(RandomStream::actions, hyperparameters_.seed, history_.updates);
  const auto gamma = static_cast<float>(hyperparameters_.gamma);
  const bool is_early = history_.steps < hyperparameters_.correlated_steps;

  rollout_.set_noise_correlation(is_early ? hyperparameters_.noise_correlation : 0);
  rollout_.set_length(0);
  if (!may_preempt) rollout_.try_all_steps(agent_, *environments_, length, seed, gamma);
  while (rollout_.length() < length && !is_preempted())
    rollout_.take_step(agent_, *environments_, random_bits(seed, rollout_.length()), gamma);
  if (may_preempt) ranks_.arrive();
  rollout_.bootstrap(agent_, *environments_);
}

void Learner::update(const Rollout& rollout, Index minibatches, double remaining) {
  // Entropy keeps an early policy exploring, but only blurs a good one, so its weight falls faster.
  const double share = hyperparameters_.scheduled(remaining);
  const double learning_rate = hyperparameters_.learning_rate * share;
  const double entropy_weight = hyperparameters_.entropy_weight * share * share;

  for (Index epoch = 0; epoch < hyperparameters_.epochs; ++epoch) {
    if (epoch > 0 && exceeds_max_kl(rollout)) break;
    launch_together([&] {
      shuffle(rollout.size());
      standardize_advantages(rollout, minibatches);
      for (Index i = 0; i < minibatches; ++i) {
        compute_gradient(rollout, i, minibatches, entropy_weight);
        average_gradient_over_ranks();
        step_optimizer(learning_rate);
      }
      measure_parameters();
    });
  }
  if (!kernels_.runs_ahead()) require_finite_parameters();  // Otherwise the next wait checks them.
}

}  // namespace weft::ppo
