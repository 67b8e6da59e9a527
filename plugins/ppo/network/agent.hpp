// An actor and a critic: a network with its parameters. The workers share out each batch.
#pragma once

#include <ppo/kernels.hpp>

#include <span>

namespace weft::ppo {

class Agent {
 public:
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

  /// These two are as in a Pass.
  void measure_scratch(Arena& arena) const { workers_[0].pass->measure_scratch(arena); }
  [[nodiscard]] std::optional<weft_mlp> small_policy() const {
    return workers_[0].pass->small_policy(model_);
  }

  /// Writes an action for each environment. It gives the sampler its space and the batch's arrays.
  void act(const Batch& batch, ActionSampling sampling);

  /// Writes the value of each sample to its index in `values`.
  void estimate_values(const Samples& samples, float* values);

  /// Runs the loss's samples forward and backward. Returns the gradient of the parameters, which is
  /// valid until the next call.
  float* gradient(const ClippedLoss& loss);

 private:
  struct Worker {
    Kernels& kernels;
    std::unique_ptr<Pass> pass;
    Buffer<float> gradient, part_gradient;
  };

  /// Divides the samples among the workers, and then into parts that fit a pass. Calls
  /// visit(worker, part, whether it is the worker's first part). Returns the workers that it used.
  Index for_each_part(const Samples& samples,
                      const std::function<void(Worker&, const Samples&, bool)>& visit);

  Kernels& kernels_;
  Architecture architecture_;
  Buffer<float> parameters_, means_, scales_, pixel_scales_;
  Buffer<weft_action_range> action_ranges_;
  Buffer<std::int32_t> part_starts_;
  Model model_{};
  std::vector<Worker> workers_;
};

}  // namespace weft::ppo
