// Some samples' way through a network, and that of a loss's derivatives back.
#pragma once

#include <ppo/engine.hpp>
#include <ppo/network/architecture.hpp>

namespace weft::ppo {

/// In an engine's memory: a network's input is (observation - mean) * scale.
struct InputScaling {
  const float *means, *scales;  ///< For each feature.
  float pixel_scale;
};

class Pass {
 public:
  /// For up to `capacity` samples at a time, on `lane`. The memory is from `owner`.
  Pass(Memory& owner, Engine& lane, const Architecture& architecture, Index capacity);

  [[nodiscard]] Engine& lane() const { return lane_; }

  Heads forward(const float* parameters, const Samples& samples, const InputScaling& scaling);

  // Where a loss puts its derivatives, between forward() and backward().
  [[nodiscard]] Heads deltas() const { return heads(&Stage::deltas); }
  [[nodiscard]] float* deviation_deltas() const { return deviation_deltas_.data(); }

  /// Sets the gradient, but for its gaps.
  void backward(const float* parameters, Index count, float* gradient);

 private:
  struct Stage {
    const Layer& layer;
    std::unique_ptr<Linear> linear;
    Buffer<float> output, deltas;
  };

  void gather(const Samples& samples, const InputScaling& scaling);
  void sum_rows(const float* matrix, Index rows, Index columns, float* sums);
  [[nodiscard]] Heads heads(Buffer<float> Stage::* which) const;

  Engine& lane_;
  const Architecture& architecture_;
  Buffer<float> input_, ones_, deviation_deltas_;
  std::vector<std::vector<Stage>> chains_;
};

}  // namespace weft::ppo
