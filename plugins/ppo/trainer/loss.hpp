// The arguments of the kernels that learn from a minibatch.
#pragma once

#include <ppo/trainer/transitions.hpp>

namespace weft::ppo {

/// The terms of one sample's loss, and two measures of how far its policy has moved.
struct LossTerms {
  float policy_loss, value_loss, entropy, kl, clip_fraction;
};

/// Gives some numbers the mean 0 and the deviation 1, as (x - mean) * scale.
struct Standardization {
  float mean, scale;
};

/// The loss of some samples of a minibatch. ppo.cpp has the formula.
struct ClippedLoss {
  ActionSpace space;
  Samples samples;
  Transitions transitions;
  LossTerms* terms;  ///< In the order of the shuffled samples.

  const Standardization* advantage_scaling;  ///< That of the whole minibatch.
  float clip, value_weight, entropy_weight;
  float sample_weight;  ///< 1 / (the minibatch's size x the number of ranks)
};

/// The arguments of Kernels::step_optimizer().
struct OptimizerStep {
  Index size;
  float* parameters;
  const float* gradient;
  double learning_rate;
  double max_gradient_norm;  ///< 0 for no limit.
  float* factor;             ///< Room for what the gradient is multiplied by.

  bool is_adam;            ///< Otherwise it is a step of SGD, which does not use the rest.
  float *means, *squares;  ///< Adam's first and second moments.
  Index number;            ///< The first step has the number 1.
};

}  // namespace weft::ppo
