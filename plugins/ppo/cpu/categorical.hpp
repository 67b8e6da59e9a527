// Actions and the loss of a categorical policy, with a sample in each lane of Highway's vectors.
// They are those of SampleActions and LossGradient, but for rounding.
#pragma once

#include <executors/cpu/simd.hpp>

#include <ppo/trainer/loss.hpp>

namespace weft::ppo::cpu {

struct CategoricalKernels {
  static constexpr Index max_choices = 32;

  /// Whether an action is a single choice among a few, all of which are allowed. The kernels take
  /// no other space.
  static bool is_plain_choice(const ActionSpace& space, const std::uint8_t* masks) {
    return space.is_discrete() && space.parts == 1 && masks == nullptr && space.size <= max_choices;
  }

  /// Whether actions are drawn at random and kept, as in training. sample_actions() needs that.
  static bool is_for_rollout(const ActionSampling& sampling) {
    return !sampling.sampler.is_greedy && sampling.sampler.drawn != nullptr &&
           sampling.log_probabilities != nullptr && sampling.values != nullptr &&
           sampling.nan_flags == nullptr;
  }

  /// These are as in Kernels. Both give a choice the same log probability, to the bit.
  void (*sample_actions)(const ActionSampling& sampling, const Heads& heads, Interval environments);
  void (*loss_gradient)(const ClippedLoss& loss, const Heads& heads, const Heads& gradients);

  /// The functions for an instruction set.
  static CategoricalKernels with(Simd simd);
};

}  // namespace weft::ppo::cpu
