// Dense NumPy arrays, at a fraction of the cost for each call that nanobind's ndarray has.
#pragma once

#include <weft/tensor.hpp>

#include <span>

#include "interpreter.hpp"

namespace weft::python {

/// The elements of a dense array. A complex array counts as a real one with a last axis of two.
class DenseBuffer {
 public:
  DenseBuffer(nb::handle array, bool is_written);
  DenseBuffer(const DenseBuffer&) = delete;
  DenseBuffer& operator=(const DenseBuffer&) = delete;
  ~DenseBuffer() { PyBuffer_Release(&view_); }

  [[nodiscard]] Index bytes() const { return view_.len; }
  [[nodiscard]] Index side(int axis) const { return view_.shape[axis]; }

  /// The number from 0 of an axis that may count from the end. Raises NumPy's AxisError.
  [[nodiscard]] int axis_for(Index axis) const;

  /// The shape, as NumPy takes it, with another side for one axis.
  [[nodiscard]] nb::object shape_with(int axis, Index side) const;

  [[nodiscard]] weft_tensor tensor() const;

  /// As three axes: all those before `axis`, that one, and all those after it.
  [[nodiscard]] weft_tensor around(int axis) const;

 private:
  /// As in the module `struct`, without a mark for this machine's byte order.
  [[nodiscard]] std::string_view format() const;
  [[nodiscard]] Index parts() const { return format().starts_with('Z') ? 2 : 1; }
  [[nodiscard]] weft_tensor with_shape(std::span<const Index> shape) const;

  Py_buffer view_{};
};

/// numpy.empty(shape, dtype)
nb::object empty_array(nb::handle shape, nb::handle dtype);

}  // namespace weft::python
