// All that the host code asks of an executor. KernelsOn<Ex> implements it.
#pragma once

#include <weft/sdk/memory/memory.hpp>

#include <ppo/network/layer.hpp>
#include <ppo/trainer/loss.hpp>
#include <ppo/trainer/moments.hpp>

#include <functional>
#include <vector>

namespace weft::ppo {

class Kernels : public Memory {
 public:
  // On a CPU, each thread takes a part of a batch through the whole network, in its own cache. A
  // worker is the Kernels of one such thread. A GPU is a single worker.

  [[nodiscard]] virtual Index worker_count() const { return 1; }
  virtual Kernels& worker(Index /*index*/) { return *this; }

  /// Calls work(0) to work(count - 1) at the same time. `count` is at most worker_count().
  virtual void run_workers(Index /*count*/, const std::function<void(Index)>& work) { work(0); }

  // The network.

  /// Loads the libraries that layers need, so that a missing one is reported before any work.
  virtual void load_libraries() {}

  /// The floats of scratch memory that the layer needs for each sample.
  [[nodiscard]] virtual Index workspace_size(const Layer& layer) const = 0;

  /// Writes the scaled observations to `input`, with their channels last.
  virtual void gather_input(const Samples& samples, const InputScaling& scaling,
                            const Extents& extents, float* input) = 0;

  /// output = activation(weights * input + biases)
  virtual void forward(const Layer& layer, const float* parameters, const LayerBatch& batch) = 0;

  /// Follows forward() on the same batch. Sets the layer's part of `gradient` and the input's
  /// gradient, and overwrites the output's gradient.
  virtual void backward(const Layer& layer, const float* parameters, const LayerBatch& batch,
                        float* gradient) = 0;

  /// Adds up the rows of a matrix. `ones` holds a 1 for each row.
  virtual void sum_rows(const float* matrix, Index rows, Index columns, const float* ones,
                        float* sums) = 0;

  /// total += part
  virtual void accumulate(float* total, const float* part, Index size) = 0;

  // The rollout.

  virtual void sample_actions(const ActionSampling& sampling, Index count) = 0;

  /// Copies the value of each sample to its index in `values`.
  virtual void store_values(const Heads& heads, const Samples& samples, float* values) = 0;

  /// Stores the rewards and episode ends that the environments have just given.
  virtual void record_step(const StepRecord& record) = 0;

  /// Sets the advantages and the value's targets.
  virtual void estimate_advantages(const AdvantageEstimation& estimation) = 0;

  // The update.

  /// Writes a random permutation of 0 to count - 1.
  virtual void shuffle(std::int32_t* order, Index count, std::uint64_t seed) = 0;

  /// Sets the loss's terms, and its gradient with respect to the network's outputs.
  virtual void loss_gradient(const ClippedLoss& loss) = 0;

  /// Clips the gradient's norm, and takes a step. If the norm is not finite, it returns false and
  /// changes nothing.
  [[nodiscard]] virtual bool step_optimizer(const OptimizerStep& step) = 0;

  // Statistics. These wait for the executor.

  /// Item `part * columns + column` holds the moments of that column in that part.
  virtual std::vector<Moments> moments(const Table& table) = 0;

  virtual double sum_of_squares(const float* values, Index count) = 0;
};

}  // namespace weft::ppo
