// The signals of an array, which lie along some of its axes, one at each position on the others.
#pragma once

#include <wavelets/arrays/convert.hpp>

namespace weft::wavelets {

/// The array may have any strides. The batches are on the device if it is, and else on the host.
class Signals {
 public:
  Signals() = default;
  Signals(const Tensor& array, const std::vector<int>& axes);

  [[nodiscard]] Index count() const { return corners_.size(); }
  [[nodiscard]] Tensor operator[](Index index) const;

  /// Copies consecutive signals, times `scale`, into a batch.
  void gather(Kernels& kernels, Index first, double scale, const Tensor& batch) const;

  /// The reverse, for an array of the batch's type.
  void scatter(Kernels& kernels, const Tensor& batch, Index first) const;

 private:
  void copy(Kernels& kernels, Index first, const Tensor& batch, bool gathers, double scale) const;

  Tensor first_;    // The first signal.
  Tensor corners_;  // The first sample of each signal.
};

/// One signal of a batch.
Tensor column_of(const Tensor& batch, Index signal);

/// A flag for each signal of a batch that has a NaN or an infinity, or that may have `run` equal
/// samples in a row along an axis. A `run` of 0 asks only about the first two.
std::vector<std::uint8_t> find_irregular(Kernels& kernels, const Tensor& batch, Index run);

}  // namespace weft::wavelets
