// Averages and resamples planes that have one number for each coefficient of a band.
#pragma once

#include <wavelets/decompositions/decomposition.hpp>

namespace weft::wavelets {

/// The planes are this rank's rows of one signal, all of whose axes are transformed.
class Neighbourhoods {
 public:
  Neighbourhoods(const Execution& on, weft_dtype dtype) : on_(on), dtype_(dtype) {}

  [[nodiscard]] DeviceTensor allocate(const Shape& shape) const {
    return allocate_own_rows(on_, dtype_, shape);
  }

  /// The mean of `width` numbers along each axis, which lie `spacing` apart.
  [[nodiscard]] DeviceTensor local_mean(const Tensor& plane, int width, Index spacing) const;

  // In these two, a level's planes are about half as long as the finer level's, or as long if the
  // transform does not decimate. Their middles are taken to lie at the same place.

  /// The plane of level - 1, smoothed for `level`, which has that shape.
  [[nodiscard]] DeviceTensor coarser(const Tensor& plane, const Shape& shape, int level) const;

  /// The plane at the next finer level, which has that shape.
  [[nodiscard]] DeviceTensor finer(const DeviceTensor& plane, const Shape& shape) const;

 private:
  /// `filter_for` gets an axis's length before and after.
  [[nodiscard]] DeviceTensor filtered(
      const Tensor& plane, const Shape& shape,
      const std::function<AxisFilter(Index, Index)>& filter_for) const;

  Execution on_;
  weft_dtype dtype_;
};

}  // namespace weft::wavelets
