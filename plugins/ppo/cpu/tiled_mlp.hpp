// One MLP with tanh, which takes a tile of samples forward and backward within a core's cache.
#pragma once

#include <weft/sdk/memory/buffer_set.hpp>

#include <ppo/cpu/tile_kernels.hpp>
#include <ppo/network/architecture.hpp>

namespace weft::ppo::cpu {

/// Keeps its own copy of the weights and of their gradient, padded and laid out for TileKernels.
/// A tile has a row for each sample, and `rows` must be a multiple of TileProduct::row_multiple.
class TiledMlp {
 public:
  static constexpr Index max_rows = 64;

  /// The pitch of a tile of the network's inputs or outputs.
  static Index pitch_for(Index size) { return round_up(size, TileProduct::row_multiple); }

  /// Only allocates; the buffers must then be filled with zeros. There must be a hidden layer.
  TiledMlp(BufferSet& buffers, const Sequence& sequence, Simd simd, bool is_trained);

  /// With `allows_bfloat16`, the products between hidden layers use it where it is faster.
  void load(const float* parameters, bool allows_bfloat16);

  void forward(const float* input, Index rows);

  /// Follows forward() on the same tile, once output_gradient() is set. Adds to the gradient.
  void backward(const float* input, Index rows);

  /// Writes the gradient of the tiles so far to its places among the parameters, and clears it.
  void take_gradient(float* gradient);

  [[nodiscard]] float* output() const { return stages_.back().output; }
  [[nodiscard]] float* output_gradient() const { return stages_.back().output_gradient; }
  [[nodiscard]] Index output_pitch() const { return stages_.back().outputs; }

 private:
  /// A layer and its arrays. An array that the layer does not need is null.
  struct Stage {
    const Layer& layer;
    Index inputs, outputs;  ///< With their padding.
    float *weights = nullptr, *transposed_weights = nullptr, *biases = nullptr;
    float *weight_pairs = nullptr, *transposed_pairs = nullptr;  ///< The same in bfloat16.
    float* weight_gradient = nullptr;  ///< The first layer's is transposed, to fill vectors.
    float* bias_gradient = nullptr;
    float *output = nullptr, *output_gradient = nullptr;
  };

  void forward_hidden(const Stage& before, const Stage& stage, Index rows);
  void backward_hidden(const Stage& before, const Stage& stage, Index rows);
  void backward_outputs(const Stage& before, const Stage& stage, Index rows);

  TileKernels kernels_;
  const Bfloat16Kernels* bfloat16_ = nullptr;  // Null while all is in float32.
  std::vector<Stage> stages_;
  float *left_pairs_ = nullptr, *right_pairs_ = nullptr;  // The factors of a product in bfloat16.
};

}  // namespace weft::ppo::cpu
