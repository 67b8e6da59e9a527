// A pass through a small MLP, one tile of samples at a time. Each tile goes forward, through the
// loss and backward while it is in the cache. It needs no library.
//
// With the default layers and 8 inputs, a sample takes 27,000 multiply-adds and 256 tanh in
// differentiate(). 90% of those products lie between hidden layers, where bfloat16 may serve.
#pragma once

#include <ppo/cpu/tiled_mlp.hpp>
#include <ppo/kernels.hpp>

namespace weft::ppo::cpu {

class FusedPass final : public Pass {
 public:
  /// Whether the network is an MLP on numbers, and this pass is faster for it than oneDNN.
  static bool takes(const Architecture& architecture, Simd simd);

  /// `allows_bfloat16` is the worker's setting, which may change later.
  FusedPass(Arena& arena, Kernels& worker, const Architecture& architecture, Simd simd,
            const bool& allows_bfloat16);

  void initialize() override;
  [[nodiscard]] Index capacity() const override { return Index{1} << 31; }
  void act(const Model& model, const Samples& samples, const ActionSampling& sampling) override;
  void estimate_values(const Model& model, const Samples& samples, float* values) override;
  void differentiate(const Model& model, const ClippedLoss& loss, float* gradient) override;

 private:
  /// Gives the networks the parameters, unless they have them already.
  void load(const float* parameters);

  /// Gathers the input of each tile, and calls visit(its samples, its rows with the padding).
  template <class Visit>
  void for_each_tile(const Model& model, const Samples& samples, const Visit& visit);

  void gather_input(const Samples& tile, const InputScaling& scaling, Index rows);
  void add_log_std_gradients(Index count, float* sums) const;
  [[nodiscard]] Heads heads(float* (TiledMlp::*array)() const) const;

  Kernels& kernels_;
  const Architecture& architecture_;
  const bool& allows_bfloat16_;
  BufferSet buffers_;
  std::vector<TiledMlp> networks_;  // The policy's, and then the value's if there is one.
  float *input_, *log_std_gradients_;

  float* loaded_parameters_;
  std::optional<bool> loaded_with_bfloat16_;  // Empty until the first load().
};

}  // namespace weft::ppo::cpu
