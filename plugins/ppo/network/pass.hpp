// Takes some samples through a network, on one worker.
#pragma once

#include <ppo/network/architecture.hpp>
#include <ppo/trainer/loss.hpp>

#include <optional>

namespace weft::ppo {

/// A constructor only allocates. Call initialize() before the rest.
class Pass {
 public:
  Pass() = default;
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;
  virtual ~Pass() = default;

  virtual void initialize() = 0;

  /// The most samples at a time.
  [[nodiscard]] virtual Index capacity() const = 0;

  /// Takes the most from `arena` that a pass does while it runs, and gives it back.
  virtual void measure_scratch(Arena& /*arena*/) const {}

  /// The policy's network, if it is small enough for an environment to run it.
  [[nodiscard]] virtual std::optional<weft_mlp> small_policy(const Model& /*model*/) const {
    return std::nullopt;
  }

  /// Draws an action for each sample, which is the observation of the environment of its index.
  virtual void act(const Model& model, const Samples& samples, const ActionSampling& sampling) = 0;

  /// Writes the value of each sample to its index in `values`.
  virtual void estimate_values(const Model& model, const Samples& samples, float* values) = 0;

  /// Sets the loss's terms, and its gradient for every parameter. The padding between the
  /// parameters must hold zeros, and still does afterwards.
  virtual void differentiate(const Model& model, const ClippedLoss& loss, float* gradient) = 0;
};

}  // namespace weft::ppo
