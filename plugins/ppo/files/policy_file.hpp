// A policy as others read it: the tensors of a PyTorch nn.Sequential called `policy`, which takes
// raw observations, and texts that describe it.
#pragma once

#include <ppo/trainer/environments.hpp>
#include <ppo/trainer/normalizer.hpp>

#include <list>

namespace weft::ppo {

/// Named arrays, and the memory that they lie in.
struct Weights {
  Data data;
  std::list<std::vector<float>> storage;
};

/// With `with_value`, also the layers that only the value has, as a Sequential called `value`.
Weights to_weights(const Architecture& architecture, std::span<const float> parameters,
                   const Scaling& scaling, bool with_value = false);

/// The texts.
Options describe_policy(const Architecture& architecture, const EnvironmentSpec& environment,
                        Index steps);

/// A policy that is read. Each call throws InputError with the cause.
class PolicyFile {
 public:
  explicit PolicyFile(const Data& weights);

  /// The one that it was trained in, with `options` on top of its own, unless `named` is another.
  /// It has no name if neither says. The file alone cannot make Python import a module.
  [[nodiscard]] EnvironmentSpec environment(const std::string& named,
                                            const std::vector<std::string>& options) const;

  /// With no value. The environment's spaces must be the policy's.
  [[nodiscard]] Architecture architecture(const Spaces& spaces) const;

  [[nodiscard]] std::vector<float> parameters(const Architecture& architecture) const;

 private:
  [[nodiscard]] std::string text(const char* key) const;

  const Data& weights_;
};

}  // namespace weft::ppo
