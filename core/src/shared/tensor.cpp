#include <weft/tensor.hpp>

namespace weft {

std::string name_of(weft_dtype dtype) {
  if (dtype.code == WEFT_COMPLEX) return concat("complex", +dtype.bits);
  const char* integer = dtype.code == WEFT_INT ? "int" : "uint";
  return concat(dtype.code == WEFT_FLOAT ? "float" : integer, +dtype.bits);
}

Tensor::Tensor(const void* data, weft_dtype dtype, const std::vector<Index>& shape,
               const std::vector<Index>& strides) {
  if (shape.empty() || shape.size() > WEFT_MAX_DIMS) {
    throw InputError(concat("a tensor has 1 to ", +WEFT_MAX_DIMS, " axes, not ", shape.size()));
  }
  if (!strides.empty() && strides.size() != shape.size()) {
    throw InputError("a tensor needs one stride for each axis");
  }
  raw_.data = const_cast<void*>(data);  // The port's role says whether it is written.
  raw_.device = {WEFT_DEVICE_CPU, 0};
  raw_.ndim = static_cast<std::int32_t>(shape.size());
  raw_.dtype = dtype;
  Index dense_stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    raw_.shape[axis] = raw_.global_shape[axis] = shape[axis];
    raw_.strides[axis] = strides.empty() ? dense_stride : strides[axis];
    dense_stride *= shape[axis];
  }
}

std::vector<Index> Tensor::shape() const { return {raw_.shape, raw_.shape + ndim()}; }

Tensor Tensor::as_real() const {
  if (!is_complex()) return *this;
  if (ndim() == WEFT_MAX_DIMS)
    throw InputError(concat("a complex array may have up to ", WEFT_MAX_DIMS - 1, " axes"));
  weft_tensor parts = raw_;
  parts.dtype = {WEFT_FLOAT, static_cast<std::uint8_t>(raw_.dtype.bits / 2), 1};
  for (Index& stride : parts.strides) stride *= 2;
  const int last = parts.ndim++;
  parts.shape[last] = parts.global_shape[last] = 2;
  parts.strides[last] = 1;
  parts.offset[last] = 0;
  return Tensor(parts);
}

Tensor Tensor::as_complex() const {
  weft_tensor pairs = raw_;
  pairs.dtype = {WEFT_COMPLEX, static_cast<std::uint8_t>(2 * raw_.dtype.bits), 1};
  --pairs.ndim;
  for (Index& stride : pairs.strides) stride /= 2;
  return Tensor(pairs);
}

std::span<std::byte> Tensor::extent() const {
  if (size() == 0) return {};
  Index lowest = 0;
  Index highest = 0;
  for (int axis = 0; axis < ndim(); ++axis)
    (stride(axis) < 0 ? lowest : highest) += (shape(axis) - 1) * stride(axis);
  const Index element = raw_.dtype.bits / 8;
  return {bytes() + lowest * element, bytes() + (highest + 1) * element};
}

void pack(const Tensor& tensor, std::byte* to) {
  if (tensor.size() == 0) return;
  const Index element = tensor.dtype().bits / 8;
  if (tensor.is_dense()) {
    std::memcpy(to, tensor.bytes(), tensor.size() * element);
    return;
  }
  // A line is the last axis, and those before it that continue it, as in a crop of a picture.
  int line_axis = tensor.ndim() - 1;
  Index count = tensor.shape(line_axis);
  const Index stride = tensor.stride(line_axis);
  while (line_axis > 0 && tensor.stride(line_axis - 1) == count * stride)
    count *= tensor.shape(--line_axis);
  const Index run = stride == 1 ? count : 1;  // Elements that can be copied at once.
  std::array<Index, WEFT_MAX_DIMS> index{};
  Index from = 0;
  for (Index lines = tensor.size() / count; lines > 0; --lines) {
    for (Index i = 0; i < count; i += run, to += run * element) {
      std::memcpy(to, tensor.bytes() + (from + i * stride) * element, run * element);
    }
    for (int axis = line_axis; axis-- > 0;) {  // Step to the next line, with carries.
      from += tensor.stride(axis);
      if (++index[axis] < tensor.shape(axis)) break;
      from -= std::exchange(index[axis], 0) * tensor.stride(axis);
    }
  }
}

}  // namespace weft
