// An actor and a critic: a network with its parameters. The workers share out each batch.
#pragma once

#include <ppo/network/pass.hpp>

#include <span>

namespace weft::ppo {

class Agent {
 public:
  /// Called on a worker's thread for each part of a batch, with the network's outputs for it.
  using OnOutputs = std::function<void(const Pass& pass, const Samples& part, const Heads& heads)>;

  /// Only allocates. Call initialize(), and set the parameters and the scaling, before the rest.
  Agent(Arena& arena, Kernels& kernels, Architecture architecture, Index largest_batch);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  ~Agent() = default;

  void initialize();
  void set_parameters(std::span<const float> values);
  void set_scaling(const Scaling& scaling);

  [[nodiscard]] Kernels& kernels() const { return kernels_; }
  [[nodiscard]] const Architecture& architecture() const { return architecture_; }
  [[nodiscard]] const Buffer<float>& parameters() const { return parameters_; }
  [[nodiscard]] ActionSpace action_space() const;

  /// Writes an action for each environment. It fills in the members of `sampling` up to `actions`.
  void act(const Batch& batch, ActionSampling sampling);

  /// Writes the value of each sample to its index in `values`.
  void estimate_values(const Samples& samples, float* values);

  /// Runs the samples forward and backward. `loss` writes the gradients of the outputs into the
  /// pass. Returns the gradient of the parameters, which is valid until the next call.
  float* gradient(const Samples& samples, const OnOutputs& loss);

 private:
  struct Worker {
    Pass pass;
    Buffer<float> gradient, part_gradient;
  };

  void forward(const Samples& samples, const OnOutputs& on_outputs);

  /// Divides the samples among the workers, and then into parts that fit a pass. Calls
  /// visit(worker, part, whether it is the worker's first part). Returns the workers that it used.
  Index for_each_part(const Samples& samples,
                      const std::function<void(Worker&, const Samples&, bool)>& visit);

  Kernels& kernels_;
  Architecture architecture_;
  Index capacity_;  // The most samples in one pass.
  Buffer<float> parameters_, bounds_, means_, scales_;
  InputScaling scaling_{};
  std::vector<Worker> workers_;
};

}  // namespace weft::ppo
