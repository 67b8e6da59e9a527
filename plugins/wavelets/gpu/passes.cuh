// The passes of the GPU families, which choose a kernel for each level and each `--variant`.
#pragma once

#include <wavelets/kernels/separable.hpp>

#include <executors/gpu/libraries/cufft.cuh>
#include <wavelets/gpu/haar.cuh>

namespace weft::wavelets::gpu {

/// A level that no tiled kernel takes is done axis by axis: one or three axes, a very long filter,
/// or a mode that extrapolates.
class Passes {
 public:
  using Convolver = ConvolverOn<weft::gpu::GpuExecutor, weft::gpu::Cufft>;

  static constexpr bool filters_two_axes = false;

  explicit Passes(weft::gpu::GpuExecutor& ex) : device_(ex), separable_(ex) {}

  static void require_variant(Variant variant) {
    if (variant == Variant::fused || variant == Variant::row_column || variant == Variant::tiled) {
      return;
    }
    refuse_variant(variant, "fused, row-column and tiled");
  }

  static bool converts_signal(Variant /*variant*/) { return false; }

  static Index levels_per_pass(const Pass& pass) {
    return pass.variant == Variant::fused ? greater<Index>(haar_depth(pass), 1) : 1;
  }

  void run(const Pass& pass) {
    if (pass.levels.size() > 1) {
      visit_float_type(pass.dtype, [&]<class T>(T) { run_haar<T>(device_, pass); });
    } else if (pass.variant == Variant::row_column || !run_in_tiles(pass)) {
      separable_.run(pass);
    }
  }

  void run(const FilterPass& pass) { separable_.run(pass); }

 private:
  [[nodiscard]] bool run_in_tiles(const Pass& pass) const {
    const TileShape tile = pass.variant == Variant::fused ? TileShape{16, 32} : TileShape{16, 16};
    return visit_sample_type(pass.dtype,
                             [&]<class T>(T) { return run_tiles<T>(device_, pass, tile); });
  }

  const Device& device_;
  SeparablePasses<weft::gpu::GpuExecutor> separable_;
};

}  // namespace weft::wavelets::gpu
