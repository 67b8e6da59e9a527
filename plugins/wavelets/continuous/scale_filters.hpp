// The filters of some scales, in the executor's memory.
#pragma once

#include <wavelets/continuous/pieces.hpp>

namespace weft::wavelets::continuous {

class ScaleFilters {
 public:
  ScaleFilters(Kernels& kernels, const Setup& setup, std::span<const Scale> scales);

  /// Gives the stretch a row of results for each scale.
  void apply(Stretch stretch) const;

 private:
  /// Neighbouring scales that cut a signal into the same blocks.
  struct Group {
    Blocking blocking;
    DeviceTensor filters;
  };

  [[nodiscard]] DeviceTensor make_filters(std::span<const Scale> scales, Index length) const;
  [[nodiscard]] Convolver::Scratch scratch() const {
    return {kernels_.arena(), kernels_.is_dry_run()};
  }

  Kernels& kernels_;
  const Setup& setup_;
  std::vector<Group> groups_;
};

}  // namespace weft::wavelets::continuous
