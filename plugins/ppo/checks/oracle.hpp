// PPO's loss, computed directly in float64 from a network's tensors in PyTorch's layout.
#pragma once

#include "check/support/array.hpp"

namespace weft::oracle {

struct Minibatch {
  test::Array observations;  ///< Numbers, or channels of pixels from 0 to 255.
  test::Array actions, log_probabilities, advantages, targets;
  std::vector<Index> strides;  ///< The convolutions' strides.
  double clip = 0.2, value_weight = 0.5, entropy_weight = 0.01;
  std::vector<Index> parts;    ///< The choices in each part of an action, if it has several.
  test::Array masks, numbers;  ///< Each may be empty.
};

/// With `log_std` among the tensors, actions are continuous.
double ppo_loss(const test::Arrays& tensors, const Minibatch& batch);

}  // namespace weft::oracle
