#include "check/support/array.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace weft::test {

std::vector<Index> offsets_in(const Tensor& tensor) {
  std::vector<Index> offsets(tensor ? 1 : 0);
  for (int axis = 0; axis < tensor.ndim(); ++axis) {
    std::vector<Index> finer;
    for (const Index start : offsets) {
      for (Index i = 0; i < tensor.shape(axis); ++i)
        finer.push_back(start + i * tensor.stride(axis));
    }
    offsets = std::move(finer);
  }
  return offsets;
}

Array::Array(Shape extents)
    : shape(std::move(extents)),
      values(std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies())) {}

Array::Array(const Tensor& given) : shape(given.as_real().shape()) {
  const Tensor tensor = given.as_real();
  visit_type(tensor, [&]<class T>(T) {
    const T* data = tensor.data<T>();
    for (const Index offset : offsets_in(tensor))
      values.push_back(static_cast<double>(data[offset]));
  });
}

double Array::largest() const {
  double most = 0;
  for (const double value : values)
    most = std::max(most, std::isfinite(value) ? std::abs(value) : 0);
  return most;
}

Array random_array(Random& random, const Shape& shape) {
  Array array(shape);
  for (double& value : array.values) value = static_cast<double>(random.between(0, 255));
  return array;
}

double max_difference(const Array& a, const Array& b) {
  constexpr double unlike = std::numeric_limits<double>::infinity();
  if (a.shape != b.shape) return unlike;
  double most = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    if (a.values[i] == b.values[i] || (std::isnan(a.values[i]) && std::isnan(b.values[i])))
      continue;
    const double difference = std::abs(a.values[i] - b.values[i]);
    most = std::isnan(difference) ? unlike : std::max(most, difference);
  }
  return most;
}

TypedArray::TypedArray(const Array& array, weft_dtype dtype, bool is_column_major)
    : bytes_(array.values.size() * dtype.bits / 8) {
  Shape strides(is_column_major ? array.shape.size() : 0);
  if (is_column_major)
    std::exclusive_scan(array.shape.begin(), array.shape.end(), strides.begin(), Index{1},
                        std::multiplies());
  tensor_ = Tensor(bytes_.data(), dtype, array.shape, strides);
  visit_type(tensor_, [&]<class T>(T) {
    T* data = tensor_.data<T>();
    for (auto value = array.values.begin(); const Index offset : offsets_in(tensor_))
      data[offset] = static_cast<T>(*value++);
  });
}

}  // namespace weft::test
