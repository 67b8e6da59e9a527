// The transform of `dwt`, as a Decomposition.
#pragma once

#include <wavelets/decompositions/decomposition.hpp>

namespace weft::wavelets {

class Decimated final : public Decomposition {
 public:
  explicit Decimated(const Layout& layout) : Decomposition(layout) { bands_ = subbands_of(layout); }

  /// The bands of `dwt`, with their noise and their parents.
  static std::vector<Subband> subbands_of(const Layout& layout);

  void analyse(const Execution& on, const Tensor& signal, const Bands& bands) const override {
    Cascade(on.kernels, on.ranks, layout_, signal.dtype()).decompose(signal, bands);
  }

 private:
  void synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const override {
    Cascade(on.kernels, on.ranks, layout_, signal.dtype()).reconstruct(bands, signal);
  }
};

}  // namespace weft::wavelets
