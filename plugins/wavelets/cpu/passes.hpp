// The passes of the family cpu, which take the place of SeparablePasses.
#pragma once

#include <executors/cpu/executor.hpp>

#include <wavelets/cpu/convolver.hpp>
#include <wavelets/kernels/filter_pass.hpp>
#include <wavelets/kernels/pass.hpp>

namespace weft::wavelets::cpu {

/// Streaming stores double the time of an array that fits in the caches.
inline constexpr Index least_streamed_bytes = 24 << 20;

/// A smaller input fits in a core's own caches.
inline constexpr Index least_prefetched_bytes = 2 << 20;

/// A thread is not worth waking for fewer elements than this.
inline constexpr Index elements_per_thread = 16384;

class Passes {
 public:
  using Convolver = BlockConvolver;

  static constexpr bool filters_two_axes = true;

  explicit Passes(CpuExecutor& ex) : ex_(ex) {}

  static void require_variant(Variant variant);
  static bool converts_signal(Variant variant) { return variant == Variant::fused; }
  static Index levels_per_pass(const Pass& pass);
  void run(const Pass& pass);
  void run(const FilterPass& pass);

 private:
  CpuExecutor& ex_;
};

/// Runs every variant but `fused`: one level of analysis of images, with two taps.
void run_classic_haar(Team& team, const Pass& pass);

}  // namespace weft::wavelets::cpu
