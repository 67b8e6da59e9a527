// The passes of the family cpu, which take the place of SeparablePasses.
#pragma once

#include <executors/cpu/executor.hpp>

#include <wavelets/kernels/pass.hpp>

namespace weft::wavelets::cpu {

class Passes {
 public:
  explicit Passes(CpuExecutor& ex) : ex_(ex) {}

  static void require_variant(Variant variant);
  static bool converts_signal(Variant variant) { return variant == Variant::fused; }
  static Index levels_per_pass(const Pass& pass);
  void run(const Pass& pass);

 private:
  CpuExecutor& ex_;
};

/// Runs every variant but `fused`: one level of analysis of images, with two taps.
void run_classic_haar(Team& team, const Pass& pass);

}  // namespace weft::wavelets::cpu
