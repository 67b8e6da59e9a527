// Matrix products and convolutions from oneDNN. They run on the calling thread alone.
#pragma once

#include <numerics/linear/matmul.hpp>

#include <ppo/network/layer.hpp>

#include <memory>

namespace weft::ppo::cpu {

/// Keeps the code that oneDNN generates for each shape. Only one thread at a time may use it.
class OneDnn {
 public:
  /// Throws Error if the library cannot be loaded.
  static std::unique_ptr<OneDnn> load();

  OneDnn() = default;
  OneDnn(const OneDnn&) = delete;
  OneDnn& operator=(const OneDnn&) = delete;
  virtual ~OneDnn() = default;

  virtual void matmul(const Product& product) = 0;

  /// Sets the batch's output to the weighted sums, without the biases.
  virtual void convolve(const Layer& layer, const float* weights, const LayerBatch& batch) = 0;

  /// Each sets one of a convolution's gradients, from that of its output.
  virtual void differentiate_weights(const Layer& layer, const LayerBatch& batch,
                                     float* weight_gradient) = 0;
  virtual void differentiate_input(const Layer& layer, const float* weights,
                                   const LayerBatch& batch) = 0;
};

}  // namespace weft::ppo::cpu
