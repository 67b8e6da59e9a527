// The policy file. It holds the tensors of a PyTorch nn.Sequential called `policy`, which takes raw
// observations, and metadata that describe it.
#pragma once

#include <ppo/network/architecture.hpp>
#include <ppo/trainer/vector_environment.hpp>

#include <list>
#include <span>

namespace weft::ppo {

/// Named arrays, and the memory that they lie in.
struct OwnedData {
  Data data;
  std::list<std::vector<float>> storage;
};

/// The parameters under PyTorch's names and in its order, with the scaling folded into the first
/// and the last layer. `with_value` adds the layers that only the value has, as a Sequential called
/// `value`.
OwnedData to_tensors(const Architecture& architecture, std::span<const float> parameters,
                     const Scaling& scaling, bool with_value = false);

Options policy_metadata(const Architecture& architecture, const EnvironmentSpec& environment,
                        Index steps);

/// Reads a policy. Each call throws InputError with the cause if the policy cannot be used.
class PolicyFile {
 public:
  explicit PolicyFile(const Data& weights);

  /// The environment to play in. If the options name none, or the one that the policy was trained
  /// in, they are added to the stored ones. The result has no name if neither has one. The file
  /// alone cannot make Python import a module.
  [[nodiscard]] EnvironmentSpec environment(const EnvironmentOptions& options) const;

  /// The network without the value. Throws unless the policy fits the environment's spaces.
  [[nodiscard]] Architecture architecture(const Spaces& spaces) const;

  [[nodiscard]] std::vector<float> parameters(const Architecture& architecture) const;

 private:
  [[nodiscard]] std::string metadata(const char* key) const;

  [[nodiscard]] std::vector<std::string> stored_options(const EnvironmentSpec& given) const;
  [[nodiscard]] Index frame_stack() const;

  const Data& weights_;
};

}  // namespace weft::ppo
