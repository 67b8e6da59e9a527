// Launches the kernels on an executor. Only the units that are compiled for each family include it.
#pragma once

#include <weft/sdk/flat.hpp>

#include <ppo/kernels.hpp>
#include <ppo/trainer/learner_kernels.hpp>
#include <ppo/trainer/moment_kernels.hpp>
#include <ppo/trainer/rollout_kernels.hpp>

#include <bit>

namespace weft::ppo {

template <Executor Ex>
class KernelsOn : public MemoryOf<Ex, Kernels> {
 public:
  KernelsOn(Ex& ex, const Context& /*context*/) : MemoryOf<Ex, Kernels>(ex) {}

  void allow_tf32(bool is_allowed) override { allows_tf32_ = is_allowed; }

  void measure_scratch(Arena& arena, const Layer& layer, Index count) override {
    measure_convolution(executor(), arena, layer, layer.is_dense() ? 0 : count);
  }

  void gather_pixels(const Samples& samples, const InputScaling& scaling, const Extents& extents,
                     float* input) override {
    const Range range{{0, extents.pixels()}, {0, samples.range.size()}};
    const Index bytes = scaling.layout.bytes();
    if (extents.channels == 4) {
      executor().for_each(range,
                          GatherPixels<4>{samples, scaling.pixel_scales, input, extents, bytes});
    } else {
      executor().for_each(range,
                          GatherPixels<>{samples, scaling.pixel_scales, input, extents, bytes});
    }
  }

  void gather_features(const Samples& samples, const InputScaling& scaling, float* input,
                       Index pitch) override {
    const ObservationLayout& layout = scaling.layout;
    const float* first_row =
        static_cast<const float*>(samples.observations) + layout.features_start() / 4;
    executor().for_each(Range{{0, layout.features}, {0, samples.range.size()}},
                        GatherFeatures{samples, first_row, scaling.means, scaling.scales,
                                       layout.bytes() / 4, input, pitch});
  }

  void copy_rows(const CopyRows& copy, Index rows, Index columns) override {
    executor().for_each(Range{{0, columns}, {0, rows}}, copy);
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

  void push_frames(const PushFrames& push, Index environments) override {
    executor().for_each(Range{{0, push.frame_bytes}, {0, environments}}, push);
  }

  void flag_ends(const FlagEnds& flag, Index environments) override {
    for_each_index(executor(), environments, flag);
  }

  void sample_actions(const ActionSampling& sampling, const Heads& heads,
                      Interval environments) override {
    for_each_index(executor(), environments.size(),
                   SampleActions{sampling, heads, environments.begin});
  }

  void store_values(const Heads& heads, const Samples& samples, float* values) override {
    for_each_index(executor(), samples.range.size(), StoreValues{heads, samples, values});
  }

  void record_steps(const StepRecord& record) override {
    if (record.steps == 1) {
      for_each_index(executor(), record.batch.count, RecordStep{record});
    } else {
      for_each_index(executor(), record.batch.count, RecordSteps{{record}}, record.steps);
    }
  }

  void keep_truncated(const Batch& batch, Index observation_bytes, std::byte* kept) override {
    executor().for_each(Range{{0, KeepTruncated::lanes}, {0, batch.count}},
                        KeepTruncated{batch, observation_bytes, kept});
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

  void loss_gradient(const ClippedLoss& loss, const Heads& heads, const Heads& gradients,
                     float* log_std_gradients) override {
    for_each_index(executor(), loss.samples.range.size(),
                   LossGradient{{loss}, heads, gradients, log_std_gradients});
  }

  void step_optimizer(const OptimizerStep& step) override {
    const Squares squares{step.gradient, step.size};
    reduce_then(
        executor(), squares.range(), Sum{}, squares,
        ClipNorm{step.max_gradient_norm, step.is_adam ? 1 : step.learning_rate, step.factor});
    if (step.is_adam) {
      for_each_index(executor(), step.size, AdamStep::of(step));
    } else {
      for_each_index(executor(), step.size, SgdStep{step.parameters, step.gradient, step.factor});
    }
  }

  void moments(const Table& table, Moments* results) override {
    const TableMoments kernel{table};
    reduce_rows_on_device(executor(), kernel.range(), AddMoments{}, kernel, results);
  }

  void standardize(const Moments* moments, Index count, Index pieces,
                   Standardization* results) override {
    for_each_index(executor(), count, Standardize{moments, pieces, results});
  }

  void brightest_pixels(const Pictures& pictures, double* results) override {
    const BrightestPixel kernel{pictures};
    reduce_rows_on_device(executor(), kernel.range(), Max{}, kernel, results);
  }

  void sum_of_squares(const float* values, Index count, double* result) override {
    const Squares squares{values, count};
    reduce_then(executor(), squares.range(), Sum{}, squares, Store{result});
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

  /// Y = X W'
  virtual void apply_weights(const Layer& layer, const float* weights, const LayerBatch& batch) {
    if (layer.is_dense()) {
      multiply({{batch.input},
                {weights, true},
                batch.output,
                batch.count,
                layer.output.channels,
                layer.input.size(),
                allows_tf32_});
    } else {
      convolve(executor(), {ConvolutionPass::forward, layer, batch.count, batch.input, weights,
                            nullptr, batch.output, allows_tf32_});
    }
  }

  /// dW = dY' X, and dX = dY W.
  virtual void apply_weights_backward(const Layer& layer, const float* weights,
                                      const LayerBatch& batch, float* weight_gradient) {
    const float* dy = batch.output_gradient;
    const Index inputs = layer.input.size();
    const Index outputs = layer.output.channels;
    const auto convolve_back = [&](ConvolutionPass::Kind kind, float* result) {
      convolve(executor(),
               {kind, layer, batch.count, batch.input, weights, dy, result, allows_tf32_});
    };
    if (layer.is_dense()) {
      multiply(
          {{dy, true}, {batch.input}, weight_gradient, outputs, inputs, batch.count, allows_tf32_});
    } else {
      convolve_back(ConvolutionPass::backward_filter, weight_gradient);
    }
    if (batch.input_gradient == nullptr) return;
    if (layer.is_dense()) {
      multiply({{dy}, {weights}, batch.input_gradient, batch.count, inputs, outputs, allows_tf32_});
    } else {
      convolve_back(ConvolutionPass::backward_data, batch.input_gradient);
    }
  }

 private:
  bool allows_tf32_ = false;
};

}  // namespace weft::ppo
