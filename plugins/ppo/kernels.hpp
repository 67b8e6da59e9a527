// All that the host code asks of an executor. KernelsOn<Ex> implements it.
#pragma once

#include <weft/sdk/memory/memory.hpp>

#include <ppo/network/layer_kernels.hpp>
#include <ppo/network/pass.hpp>
#include <ppo/trainer/frame_stack.hpp>
#include <ppo/trainer/moments.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace weft::ppo {

/// The transfer that fills `values`, for Memory::download_all().
template <class T>
Transfer download_into(std::vector<T>& values, const T* from) {
  return {values.data(), from, std::ssize(values) * Index{sizeof(T)}};
}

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

  /// Whether the products and convolutions of layers may round their factors to TF32.
  virtual void allow_tf32(bool is_allowed) = 0;

  /// Whether a fused pass may round the factors of its hidden layers' products to bfloat16.
  virtual void allow_bfloat16(bool /*is_allowed*/) {}

  /// A pass that does without the kernels for layers below, or null if there is none for this
  /// network. It only allocates.
  virtual std::unique_ptr<Pass> fused_pass(Arena& /*arena*/, const Architecture& /*architecture*/,
                                           Index /*largest_batch*/) {
    return nullptr;
  }

  /// Takes the most from `arena` that the layer does on `count` samples, and gives it back.
  virtual void measure_scratch(Arena& arena, const Layer& layer, Index count) = 0;

  /// Writes the scaled pictures to `input`, with their channels last.
  virtual void gather_pixels(const Samples& samples, const InputScaling& scaling,
                             const Extents& extents, float* input) = 0;

  /// Writes each sample's scaled features to a row of `input`. The rows lie `pitch` apart.
  virtual void gather_features(const Samples& samples, const InputScaling& scaling, float* input,
                               Index pitch) = 0;

  virtual void copy_rows(const CopyRows& copy, Index rows, Index columns) = 0;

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

  virtual void push_frames(const PushFrames& push, Index environments) = 0;
  virtual void flag_ends(const FlagEnds& flag, Index environments) = 0;

  virtual void sample_actions(const ActionSampling& sampling, const Heads& heads,
                              Interval environments) = 0;

  /// Copies the value of each sample to its index in `values`.
  virtual void store_values(const Heads& heads, const Samples& samples, float* values) = 0;

  /// Stores the rewards and episode ends that the environments have just given.
  virtual void record_steps(const StepRecord& record) = 0;

  /// Copies the final observation of each truncated episode to its environment's place in `kept`.
  virtual void keep_truncated(const Batch& batch, Index observation_bytes, std::byte* kept) = 0;

  /// Sets the advantages and the value's targets.
  virtual void estimate_advantages(const AdvantageEstimation& estimation) = 0;

  // The update.

  /// Writes a random permutation of 0 to count - 1.
  virtual void shuffle(std::int32_t* order, Index count, std::uint64_t seed) = 0;

  /// Sets the loss's terms, and its gradient with respect to the network's outputs and to each
  /// sample's log_std.
  virtual void loss_gradient(const ClippedLoss& loss, const Heads& heads, const Heads& gradients,
                             float* log_std_gradients) = 0;

  /// Clips the gradient's norm, and takes a step. A norm that is not finite gives NaNs.
  virtual void step_optimizer(const OptimizerStep& step) = 0;

  // Statistics. Their results stay in the executor's memory.

  /// Result `part * columns + column` holds the moments of that column in that part.
  virtual void moments(const Table& table, Moments* results) = 0;

  /// Each of the `count` results comes from `pieces` consecutive moments.
  virtual void standardize(const Moments* moments, Index count, Index pieces,
                           Standardization* results) = 0;

  /// Result `channel * Pictures::parts + part` is the largest byte of that channel in that part.
  virtual void brightest_pixels(const Pictures& pictures, double* results) = 0;

  virtual void sum_of_squares(const float* values, Index count, double* result) = 0;
};

}  // namespace weft::ppo
