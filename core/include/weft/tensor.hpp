// A strided view of an array that someone else owns.
#pragma once

#include <weft/abi.h>
#include <weft/error.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace weft {

using Index = std::int64_t;

template <class T>
  requires std::is_arithmetic_v<T>
constexpr weft_dtype dtype_of() {
  constexpr int integer_code = std::is_signed_v<T> ? WEFT_INT : WEFT_UINT;
  return {std::is_floating_point_v<T> ? WEFT_FLOAT : integer_code, 8 * sizeof(T), 1};
}

/// NumPy's name for the type, such as "uint8" or "float32".
std::string name_of(weft_dtype dtype);

class Tensor {
 public:
  /// No tensor: what an optional port holds when nothing is bound to it.
  Tensor() = default;

  explicit Tensor(const weft_tensor& raw) : raw_(raw) {}

  /// Host memory in row-major order, or with the given strides, which count elements.
  Tensor(const void* data, weft_dtype dtype, const std::vector<Index>& shape,
         const std::vector<Index>& strides = {});

  template <class T>
  Tensor(const T* data, const std::vector<Index>& shape, const std::vector<Index>& strides = {})
      : Tensor(data, dtype_of<T>(), shape, strides) {}

  explicit operator bool() const { return raw_.ndim > 0; }
  [[nodiscard]] const weft_tensor& raw() const { return raw_; }
  [[nodiscard]] int ndim() const { return raw_.ndim; }
  [[nodiscard]] weft_dtype dtype() const { return raw_.dtype; }

  /// Axes past the last have one element, so that a grey image has shape(2) == 1 channel.
  [[nodiscard]] Index shape(int axis) const { return axis < ndim() ? raw_.shape[axis] : 1; }
  [[nodiscard]] Index stride(int axis) const { return axis < ndim() ? raw_.strides[axis] : 1; }
  [[nodiscard]] std::vector<Index> shape() const;

  [[nodiscard]] Index size() const {
    Index count = ndim() > 0 ? 1 : 0;
    for (int axis = 0; axis < ndim(); ++axis) count *= shape(axis);
    return count;
  }

  /// The bytes for one index of the first axis, if the elements are dense.
  [[nodiscard]] Index row_bytes() const {
    Index bytes = raw_.dtype.bits / 8;
    for (int axis = 1; axis < ndim(); ++axis) bytes *= shape(axis);
    return bytes;
  }

  /// Whether the elements lie in row-major order, with no gaps.
  [[nodiscard]] bool is_dense() const {
    Index dense_stride = 1;
    for (int axis = ndim(); axis-- > 0; dense_stride *= shape(axis)) {
      if (shape(axis) > 1 && stride(axis) != dense_stride) return false;
    }
    return true;
  }

  /// A view of `count` indices of an axis, as an array in its own right.
  [[nodiscard]] Tensor slice(int axis, Index first, Index count) const {
    Tensor part = *this;
    if (count > 0) part.raw_.data = bytes() + first * stride(axis) * (raw_.dtype.bits / 8);
    part.raw_.shape[axis] = count;
    return part.as_part(axis, 0, count);
  }

  /// A view of `count` indices of the first axis, as a part of the same whole.
  [[nodiscard]] Tensor rows(Index first, Index count) const {
    return slice(0, first, count).as_part(0, raw_.offset[0] + first, raw_.global_shape[0]);
  }

  [[nodiscard]] std::byte* bytes() const { return static_cast<std::byte*>(raw_.data); }

  [[nodiscard]] bool holds(weft_dtype wanted) const {
    return raw_.dtype.code == wanted.code && raw_.dtype.bits == wanted.bits;
  }

  template <class T>
  [[nodiscard]] bool holds() const {
    return holds(dtype_of<T>());
  }

  template <class T>
  [[nodiscard]] T* data() const {
    if (!*this) throw InputError("there is no tensor to read: it was not bound, or not made");
    if (!holds<T>()) throw InputError("the tensor holds elements of another type");
    return static_cast<T*>(raw_.data);
  }

  /// The same view, marked as the part that starts at `offset` of an axis of length `whole`.
  [[nodiscard]] Tensor as_part(int axis, Index offset, Index whole) const {
    Tensor part = *this;
    part.raw_.offset[axis] = offset;
    part.raw_.global_shape[axis] = whole;
    return part;
  }

  /// The memory from the lowest element to the end of the highest.
  [[nodiscard]] std::span<std::byte> extent() const;

  /// The same view of a copy in host memory, whose first element is at `data`.
  [[nodiscard]] Tensor moved_to(std::byte* data) const {
    Tensor moved = on({WEFT_DEVICE_CPU, 0});
    moved.raw_.data = data;
    return moved;
  }

  [[nodiscard]] bool is_complex() const { return raw_.dtype.code == WEFT_COMPLEX; }

  /// A complex array as floats, with a last axis for the real and the imaginary part. Any other
  /// array stays as it is.
  [[nodiscard]] Tensor as_real() const;

  /// The reverse, for floats whose last axis has two adjacent elements.
  [[nodiscard]] Tensor as_complex() const;

  [[nodiscard]] bool is_on_device() const { return *this && raw_.device.type != WEFT_DEVICE_CPU; }

  /// The same view, marked as lying in that device's memory.
  [[nodiscard]] Tensor on(weft_device device) const {
    Tensor moved = *this;
    moved.raw_.device = device;
    return moved;
  }

 private:
  weft_tensor raw_{};
};

/// Copies a tensor in host memory, with any strides, into row-major order.
void pack(const Tensor& tensor, std::byte* to);

namespace detail {

template <class T, class... Others, class Visitor>
decltype(auto) visit_among(const Tensor& tensor, const Visitor& visitor) {
  if (tensor.holds<T>()) return visitor(T{});
  if constexpr (sizeof...(Others) > 0) {
    return visit_among<Others...>(tensor, visitor);
  } else {
    throw InputError(concat("an array's elements cannot be ", name_of(tensor.dtype())));
  }
}

}  // namespace detail

/// Calls `visitor` with a zero of the element type: an integer of 8 to 64 bits, float or double.
template <class Visitor>
decltype(auto) visit_type(const Tensor& tensor, const Visitor& visitor) {
  return detail::visit_among<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                             std::uint32_t, std::int64_t, std::uint64_t, float, double>(tensor,
                                                                                        visitor);
}

/// Calls `visitor` with a zero of the image's element type.
template <class Visitor>
decltype(auto) visit_pixel_type(const Tensor& image, const Visitor& visitor) {
  if (image.holds<std::uint8_t>()) return visitor(std::uint8_t{});
  if (image.holds<std::uint16_t>()) return visitor(std::uint16_t{});
  if (image.holds<float>()) return visitor(float{});
  if (image.holds<double>()) return visitor(double{});
  throw InputError("an image's elements must be uint8, uint16, float32 or float64");
}

/// The value of white in an image of T.
template <class T>
inline constexpr double white = std::is_floating_point_v<T> ? 1 : static_cast<T>(-1);

}  // namespace weft
