// Converts users' arrays, of any type and with any strides, into what the kernels take.
#pragma once

#include <wavelets/kernels.hpp>

namespace weft::wavelets {

/// Converts `count` consecutive elements, starting at element `first` of `from`.
void convert_run(const void* from, weft_dtype from_type, Index first, void* to, weft_dtype to_type,
                 Index count);

/// Converts between arrays of one shape in host memory. `to` holds int32, float32 or float64.
void convert(Kernels& kernels, const Tensor& from, const Tensor& to,
             const ScaleAndClip& mapping = {});

/// The same for arrays in the memory of a device.
void convert_on_device(Kernels& kernels, const Tensor& from, const Tensor& to,
                       const ScaleAndClip& mapping = {});

/// Copies between arrays of one shape, with any strides, in the executor's memory.
void copy_array(Kernels& kernels, const Tensor& from, const Tensor& to);

/// The array times `scale`: dense, of that type, and in the executor's memory. It is copied only if
/// it has to be. A conversion on the host writes to `spare`, if that is given.
DeviceTensor to_device_as(Kernels& kernels, const Tensor& array, weft_dtype dtype, double scale = 1,
                          const Tensor& spare = {});

/// A caller's array in host memory, with its strides. It is copied only from a device.
DeviceTensor readable_on_host(Kernels& kernels, const Tensor& array);

/// Whether an array on the device has a NaN, an infinity, a negative integer, or `run` equal
/// samples in a row along one of `axes`.
bool is_irregular_on_device(Kernels& kernels, const Tensor& array,
                            const std::vector<int>& axes = {}, Index run = 0);

/// Whether an array with any strides has no NaN and no infinity.
bool is_all_finite(Kernels& kernels, const Tensor& array);

/// Whether an array in host memory holds integers, of which some are below zero.
bool has_negative_integers(Kernels& kernels, const Tensor& array);

/// The largest value of an integer type, or 1 for floats.
double full_scale(weft_dtype type);

/// Whether an integer type can hold all the values of a dense array of int32.
bool can_hold(weft_dtype type, const Tensor& values);

/// Copies a dense array of int32 into a dense array of another integer type.
void convert_integers(const Tensor& from, const Tensor& to);

/// The lines of two arrays of one shape. Their last axes are merged into one line, as far as the
/// strides of both allow.
class Lines {
 public:
  /// Where a line starts in each array, in elements.
  struct Starts {
    Index a, b;
  };

  /// The arrays must outlive it.
  Lines(const Tensor& a, const Tensor& b);

  Starts operator[](Index line) const;

  Index count = 0;  ///< The number of lines.
  Index length, a_step, b_step;

 private:
  const Tensor& a_;
  const Tensor& b_;
  int outer_axes_;
};

}  // namespace weft::wavelets
