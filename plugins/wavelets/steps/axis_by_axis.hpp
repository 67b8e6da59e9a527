// One level of the decimated transform, with a pass for each axis. It serves where one pass cannot:
// for more than three axes, for wavelets or modes that differ among them, and for the adjoints.
#pragma once

#include <wavelets/cascade.hpp>

namespace weft::wavelets {

/// The arrays are this rank's rows in the executor's memory. The bands are indexed by key, and may
/// have any strides.
class AxisByAxis {
 public:
  AxisByAxis(Kernels& kernels, Communicator& ranks, const Layout& layout, bool is_adjoint)
      : kernels_(kernels), ranks_(ranks), layout_(layout), is_adjoint_(is_adjoint) {}

  void split(const Tensor& signal, const Bands& by_key) const { split_from(0, 0, signal, by_key); }
  void merge(const Bands& by_key, const Tensor& signal) const { merge_from(0, 0, by_key, signal); }

 private:
  // These two take the axes from `a` on. `signal` is the band `key` of the axes before.
  void split_from(int a, int key, const Tensor& signal, const Bands& by_key) const;
  void merge_from(int a, int key, const Bands& by_key, const Tensor& signal) const;

  /// The low and the high band of one axis. Those of the last axis are the caller's, if dense.
  [[nodiscard]] Pyramid halves_for(const Layout& step, int a, int key, const Bands& by_key) const;

  Kernels& kernels_;
  Communicator& ranks_;
  const Layout& layout_;
  bool is_adjoint_;
};

}  // namespace weft::wavelets
