// Launches the kernels on an executor. Only the units that are compiled for each family include it.
#pragma once

#include <numerics/linear/matmul.hpp>
#include <weft/sdk/flat.hpp>

#include <ppo/kernels.hpp>
#include <ppo/network/layer_kernels.hpp>
#include <ppo/trainer/learner_kernels.hpp>
#include <ppo/trainer/moment_kernels.hpp>
#include <ppo/trainer/rollout_kernels.hpp>

#include <bit>

namespace weft::ppo {

template <Executor Ex>
class KernelsOn : public MemoryOf<Ex, Kernels> {
 public:
  KernelsOn(Ex& ex, const Context& /*context*/) : MemoryOf<Ex, Kernels>(ex) {}

  [[nodiscard]] Index workspace_size(const Layer& layer) const override {
    return layer.is_dense() ? 0 : layer.output.pixels() * layer.window.size();
  }

  void gather_input(const Samples& samples, const InputScaling& scaling, const Extents& extents,
                    float* input) override {
    const Interval all{0, samples.range.size()};
    if (!scaling.has_pixels) {
      executor().for_each(
          Range{{0, extents.size()}, all},
          GatherFeatures{samples, scaling.means, scaling.scales, input, extents.size()});
    } else if (extents.channels == 4) {
      executor().for_each(Range{{0, extents.pixels()}, all},
                          GatherPixels<4>{samples, scaling.pixel_scale, input, extents});
    } else {
      executor().for_each(Range{{0, extents.pixels()}, all},
                          GatherPixels<>{samples, scaling.pixel_scale, input, extents});
    }
  }

  void forward(const Layer& layer, const float* parameters, const LayerBatch& batch) override {
    apply_weights(layer, parameters + layer.weights, batch);
    activate({batch.output, parameters + layer.biases, layer.output.channels, layer.activation},
             batch.count * layer.output.pixels());
  }

  void backward(const Layer& layer, const float* parameters, const LayerBatch& batch,
                float* gradient) override {
    if (layer.activation != Activation::none) {
      for_each_index(executor(), batch.count * layer.output.size(),
                     ActivationBackward{batch.output_gradient, batch.output, layer.activation});
    }
    sum_rows(batch.output_gradient, batch.count * layer.output.pixels(), layer.output.channels,
             batch.ones, gradient + layer.biases);
    apply_weights_backward(layer, parameters + layer.weights, batch, gradient + layer.weights);
  }

  void sum_rows(const float* matrix, Index rows, Index columns, const float* ones,
                float* sums) override {
    multiply({{ones}, {matrix}, sums, 1, columns, rows});
  }

  void accumulate(float* total, const float* part, Index size) override {
    for_each_index(executor(), size, Accumulate{total, part});
  }

  void sample_actions(const ActionSampling& sampling, Index count) override {
    for_each_index(executor(), count, SampleActions{sampling});
  }

  void store_values(const Heads& heads, const Samples& samples, float* values) override {
    for_each_index(executor(), samples.range.size(), StoreValues{heads, samples, values});
  }

  void record_step(const StepRecord& record) override {
    for_each_index(executor(), record.batch.count, RecordStep{record});
  }

  void estimate_advantages(const AdvantageEstimation& estimation) override {
    for_each_index(executor(), estimation.environments, EstimateAdvantages{estimation},
                   estimation.steps);
  }

  void shuffle(std::int32_t* order, Index count, std::uint64_t seed) override {
    const auto size = static_cast<std::uint32_t>(count);
    const auto bits = static_cast<std::uint32_t>(std::bit_width(size - 1));
    for_each_index(executor(), count, Shuffle{order, size, bits, seed});
  }

  void loss_gradient(const ClippedLoss& loss) override {
    for_each_index(executor(), loss.samples.range.size(), LossGradient{loss});
  }

  [[nodiscard]] bool step_optimizer(const OptimizerStep& step) override {
    const double norm = std::sqrt(sum_of_squares(step.gradient, step.size));
    if (!std::isfinite(norm)) return false;
    const double limit = step.max_gradient_norm;
    const double scale = limit > 0 && norm > limit ? limit / norm : 1;
    if (step.is_adam) {
      for_each_index(executor(), step.size, AdamStep::of(step, scale));
    } else {
      for_each_index(
          executor(), step.size,
          SgdStep{step.parameters, step.gradient, static_cast<float>(step.learning_rate * scale)});
    }
    return true;
  }

  std::vector<Moments> moments(const Table& table) override {
    const TableMoments kernel{table};
    return reduce_rows(executor(), kernel.range(), AddMoments{}, kernel);
  }

  double sum_of_squares(const float* values, Index count) override {
    return sum_over_indices(executor(), count, Square{values});
  }

 protected:
  using MemoryOf<Ex, Kernels>::executor;

  // A family may override the parts of a layer below, as cpu/kernels.hpp does.

  virtual void multiply(const Product& product) { matmul(executor(), product); }

  virtual void activate(const BiasAndActivation& what, Index rows) {
    const Range range{{0, what.channels}, {0, rows}};
    if (what.activation == Activation::tanh) {
      executor().for_each(range, BiasAndTanh{what});
    } else {
      executor().for_each(range, BiasAndRelu{what});
    }
  }

  /// Y = X W', where X has a row for each window of the input.
  virtual void apply_weights(const Layer& layer, const float* weights, const LayerBatch& batch) {
    const Index rows = batch.count * layer.output.pixels();
    const Index width = layer.window.size();
    if (!layer.is_dense()) {
      executor().for_each(Range{{0, width}, {0, rows}},
                          Im2Col{layer, batch.input, batch.workspace});
    }
    const float* windows = layer.is_dense() ? batch.input : batch.workspace;
    multiply({{windows}, {weights, true}, batch.output, rows, layer.output.channels, width});
  }

  /// dW = dY' X, and dX = dY W. The workspace holds X, and then dX.
  virtual void apply_weights_backward(const Layer& layer, const float* weights,
                                      const LayerBatch& batch, float* weight_gradient) {
    const Index rows = batch.count * layer.output.pixels();
    const Index width = layer.window.size();
    const Index channels = layer.output.channels;
    const float* windows = layer.is_dense() ? batch.input : batch.workspace;
    multiply({{batch.output_gradient, true}, {windows}, weight_gradient, channels, width, rows});
    if (batch.input_gradient == nullptr) return;

    float* window_gradient = layer.is_dense() ? batch.input_gradient : batch.workspace;
    multiply({{batch.output_gradient}, {weights}, window_gradient, rows, width, channels});
    if (!layer.is_dense()) {
      executor().for_each(Range{{0, layer.input.size()}, {0, batch.count}},
                          Col2Im{layer, batch.workspace, batch.input_gradient});
    }
  }
};

}  // namespace weft::ppo
