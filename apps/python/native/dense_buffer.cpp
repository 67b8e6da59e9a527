#include "dense_buffer.hpp"

#include <array>
#include <bit>

namespace weft::python {

DenseBuffer::DenseBuffer(nb::handle array, bool is_written) {
  const int flags = PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (is_written ? PyBUF_WRITABLE : 0);
  if (PyObject_GetBuffer(array.ptr(), &view_, flags) != 0) throw nb::python_error();
}

int DenseBuffer::axis_for(Index axis) const {
  if (axis >= -view_.ndim && axis < view_.ndim)
    return static_cast<int>(axis < 0 ? axis + view_.ndim : axis);
  const nb::object type = nb::module_::import_("numpy.exceptions").attr("AxisError");
  PyErr_SetObject(type.ptr(), type(axis, view_.ndim).ptr());
  throw nb::python_error();
}

nb::object DenseBuffer::shape_with(int axis, Index side) const {
  if (view_.ndim == 1) return nb::int_(side);
  nb::list sides;
  for (int a = 0; a < view_.ndim; ++a) sides.append(a == axis ? side : view_.shape[a]);
  return sides;
}

weft_tensor DenseBuffer::tensor() const {
  std::vector<Index> shape(view_.shape, view_.shape + view_.ndim);
  if (parts() > 1) shape.push_back(parts());
  if (shape.size() > WEFT_MAX_DIMS) throw InputError("the array has too many axes");
  return with_shape(shape);
}

weft_tensor DenseBuffer::around(int axis) const {
  std::array<Index, 3> shape{1, 1, parts()};
  for (int a = 0; a < view_.ndim; ++a) shape[a < axis ? 0 : a == axis ? 1 : 2] *= view_.shape[a];
  return with_shape(shape);
}

std::string_view DenseBuffer::format() const {
  constexpr char own_order = std::endian::native == std::endian::little ? '<' : '>';
  return view_.format + (view_.format[0] == own_order ? 1 : 0);
}

weft_tensor DenseBuffer::with_shape(std::span<const Index> shape) const {
  const std::string_view letter = format().substr(parts() - 1);
  const auto is_among = [&](std::string_view letters) {
    return letter.size() == 1 && letters.find(letter[0]) != std::string_view::npos;
  };
  weft_tensor tensor{};
  if (!is_among("dfBHILQbhilq")) throw nb::type_error("an array has an unknown type");
  tensor.dtype.code = is_among("df") ? WEFT_FLOAT : is_among("BHILQ") ? WEFT_UINT : WEFT_INT;
  tensor.dtype.bits = static_cast<std::uint8_t>(8 * view_.itemsize / parts());
  tensor.dtype.lanes = 1;
  tensor.data = view_.buf;
  tensor.device = {WEFT_DEVICE_CPU, 0};
  tensor.ndim = static_cast<int>(shape.size());
  Index stride = 1;
  for (int axis = tensor.ndim; axis-- > 0; stride *= shape[axis]) {
    tensor.shape[axis] = tensor.global_shape[axis] = shape[axis];
    tensor.strides[axis] = stride;
  }
  return tensor;
}

nb::object empty_array(nb::handle shape, nb::handle dtype) {
  static nb::handle empty;  // The GIL guards it. A guarded static could deadlock with the import.
  if (!empty) empty = nb::object(nb::module_::import_("numpy").attr("empty")).release();
  return empty(shape, dtype);
}

}  // namespace weft::python
