// A network and its parameters on an engine, whose lanes share out each batch.
#pragma once

#include <ppo/network/pass.hpp>
#include <ppo/trainer/normalizer.hpp>

namespace weft::ppo {

class Agent {
 public:
  /// Called on a lane for each part of a batch, with the network's outputs for it.
  using Use = std::function<void(const Pass& pass, const Samples& part, const Heads& heads)>;

  Agent(Engine& engine, Architecture architecture, Index largest_batch);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent() = default;

  /// About what that takes.
  static double bytes(const Engine& engine, const Architecture& architecture, Index largest_batch);

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const Architecture& architecture() const { return architecture_; }
  [[nodiscard]] const Buffer<float>& parameters() const { return parameters_; }
  [[nodiscard]] ActionSpace action_space() const;

  void set_parameters(std::span<const float> values);
  void set_scaling(const Scaling& scaling);

  void evaluate(const Samples& samples, const Use& use);

  /// Writes an action for each environment. `how` has all but the heads, the space and the actions.
  void act(const Batch& batch, Act how);

  /// `loss` writes its derivatives into the pass. The gradient is good until the next call.
  float* differentiate(const Samples& samples, const Use& loss);

 private:
  struct Worker {
    Pass pass;
    Buffer<float> gradient, part_gradient;
  };

  /// Calls visit(worker, part, whether it is the worker's first). Returns the workers that had any.
  Index share_out(const Samples& samples,
                  const std::function<void(Worker&, const Samples&, bool)>& visit);

  Engine& engine_;
  Architecture architecture_;
  Index capacity_;  // Of a pass.
  Buffer<float> parameters_, bounds_, means_, scales_;
  InputScaling scaling_{};
  std::vector<Worker> workers_;
};

}  // namespace weft::ppo
