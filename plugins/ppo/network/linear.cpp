// A layer's weighted sums as matrix products.
#include <ppo/engine.hpp>

namespace weft::ppo {
namespace {

/// With a row of X for each window:  Y = X W',  dW = dY' X,  dX = dY W.
class ByProducts final : public Linear {
 public:
  ByProducts(Engine& engine, const Layer& layer, Index capacity)
      : engine_(engine),
        layer_(layer),
        width_(layer.window.size()),
        channels_(layer.output.channels) {
    if (!layer.is_dense()) windows_ = {engine.arena(), rows(capacity) * width_};
  }

  void forward(const float* input, const float* weights, float* output, Index count) override {
    if (!layer_.is_dense())
      engine_.for_each({{0, width_}, {0, rows(count)}}, Unfold{layer_, input, windows_.data()});
    engine_.matmul({{windows_of(input)}, {weights, true}, output, rows(count), channels_, width_});
  }

  void derive_weights(const float* input, const float* deltas, float* gradient,
                      Index count) override {
    engine_.matmul({{deltas, true}, {windows_of(input)}, gradient, channels_, width_, rows(count)});
  }

  void derive_input(const float* weights, const float* deltas, float* input_deltas,
                    Index count) override {
    engine_.matmul({{deltas}, {weights}, windows_of(input_deltas), rows(count), width_, channels_});
    if (!layer_.is_dense())
      engine_.for_each({{0, layer_.input.size()}, {0, count}},
                       Fold{layer_, windows_.data(), input_deltas});
  }

 private:
  [[nodiscard]] Index rows(Index count) const { return count * layer_.output.places(); }

  template <class T>
  T* windows_of(T* input) const {
    return layer_.is_dense() ? input : windows_.data();
  }

  Engine& engine_;
  Layer layer_;
  Index width_, channels_;
  Buffer<float> windows_;
};

}  // namespace

std::unique_ptr<Linear> Engine::linear(const Layer& layer, Index capacity) {
  return std::make_unique<ByProducts>(*this, layer, capacity);
}

}  // namespace weft::ppo
