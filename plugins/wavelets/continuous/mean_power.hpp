// What a scalogram shows: the power of the coefficients, averaged over bins of time and over all
// signals. It is added up piece by piece, so its size does not depend on the signals' length.
#pragma once

#include <wavelets/continuous/pieces.hpp>

namespace weft::wavelets::continuous {

class MeanPower {
 public:
  static constexpr Index most_bins = 900;

  /// Power is relative to the square of `unit`, which keeps it from overflowing.
  MeanPower(const Setup& setup, Index rows, double unit);

  /// `results` is in host memory, and has a row for each scale.
  void add(Kernels& kernels, const Piece& piece, const Tensor& results);

  /// A matrix of the rows by the bins.
  [[nodiscard]] std::vector<double> means() const;

 private:
  /// The first column of a bin.
  [[nodiscard]] Index start_of(Index bin) const { return ceil_div(bin * setup_.columns(), bins_); }

  const Setup& setup_;
  Index bins_;
  double unit_;
  std::vector<double> sums_;
};

}  // namespace weft::wavelets::continuous
