// Which kernel each `--variant` gives a level on a GPU.
#pragma once

#include <wavelets/transforms/separable.hpp>

#include <wavelets/gpu/haar.cuh>

namespace weft::gpu {

/// What no tile serves goes axis by axis: one or three axes, very long filters, and extrapolation.
class TiledWavelets final : public wavelets::Separable<GpuExecutor> {
 public:
  TiledWavelets(GpuExecutor& ex, bool fuses) : Separable(ex), device_(ex), fuses_(fuses) {}

  [[nodiscard]] Index depth(const wavelets::Pass& pass) const override {
    return fuses_ ? greater<Index>(haar_depth(pass), 1) : 1;
  }

  void run(const wavelets::Pass& pass) override {
    if (pass.levels.size() > 1) {
      wavelets::visit_float_type(pass.dtype, [&]<class T>(T) { run_haar<T>(device_, pass); });
      return;
    }
    const WaveletTile tile = fuses_ ? WaveletTile{16, 32} : WaveletTile{16, 16};
    if (!wavelets::visit_sample_type(
            pass.dtype, [&]<class T>(T) { return run_tiles<T>(device_, pass, tile); })) {
      Separable::run(pass);
    }
  }

 private:
  const Device& device_;
  bool fuses_;
};

inline std::unique_ptr<wavelets::Strategy> wavelet_strategy(GpuExecutor& ex,
                                                            wavelets::Variant variant) {
  using wavelets::Variant;
  if (variant == Variant::row_column) return std::make_unique<wavelets::Separable<GpuExecutor>>(ex);
  if (variant != Variant::fused && variant != Variant::tiled) {
    wavelets::refuse_variant(variant, "fused, row-column and tiled");
  }
  return std::make_unique<TiledWavelets>(ex, variant == Variant::fused);
}

}  // namespace weft::gpu
