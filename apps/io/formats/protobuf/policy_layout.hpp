// What the metadata of a policy file say about its network. docs/policies.md describes them.
#pragma once

#include <weft/data.hpp>

#include <string>
#include <vector>

namespace weft::formats {

struct PolicyLayout {
  /// Throws InputError if the weights are no policy, or their metadata cannot be understood. A file
  /// without metadata is an MLP with tanh.
  explicit PolicyLayout(const Data& weights);

  /// A module of PyTorch's nn.Sequential.
  struct Layer {
    std::string kind;
    Index stride = 1;
  };

  std::vector<Layer> layers;

  /// The shapes of an observation's parts. One of them may be empty.
  std::vector<Index> pixels, numbers;

  std::vector<Index> choices;  ///< For each part of an action; empty if it is continuous.
  bool is_multi_discrete = false;
  bool is_masked = false;
  std::vector<float> low, high;  ///< Of a continuous action.
};

[[noreturn]] void refuse_policy(const std::string& cause);

/// The tensor of that name. Throws InputError if there is none.
Tensor policy_tensor(const Data& weights, const std::string& name);

}  // namespace weft::formats
