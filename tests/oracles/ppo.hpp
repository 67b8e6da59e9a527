// PPO's loss, the plain way and in doubles, from a network's tensors as PyTorch lays them out.
#pragma once

#include "support/array.hpp"

namespace weft::oracle {

struct Minibatch {
  test::Array observations;  ///< Numbers, or channels of pixels from 0 to 255.
  test::Array actions, log_probabilities, advantages, targets;
  std::vector<Index> strides;  ///< Of the convolutions.
  double clip = 0.2, value_weight = 0.5, entropy_weight = 0.01;
};

/// With `log_std` among the tensors, actions are continuous.
double ppo_loss(const test::Arrays& tensors, const Minibatch& batch);

/// One of Pong's frames, each pixel the mean of its part of the field, from the game's state.
std::vector<double> pong_frame(std::span<const float> state, Index side);

}  // namespace weft::oracle
