// An array of doubles of any shape, for oracles and tests to compute with.
#pragma once

#include <weft/tensor.hpp>

#include <map>
#include <string>
#include <vector>

#include "check/support/random.hpp"

namespace weft::test {

using Shape = std::vector<Index>;

struct Array {
  Shape shape;
  std::vector<double> values;  ///< In row-major order.

  Array() = default;
  explicit Array(Shape extents);
  explicit Array(const Tensor& given);  ///< Complex numbers get a last axis for their two parts.

  [[nodiscard]] Tensor tensor() const { return {values.data(), shape}; }
  [[nodiscard]] double largest() const;  ///< The largest finite magnitude.

  bool operator==(const Array&) const = default;
};

using Arrays = std::map<std::string, Array>;

/// Each element's offset, in row-major order.
std::vector<Index> offsets_in(const Tensor& tensor);

/// Whole numbers from 0 to 255, so that every type holds them.
Array random_array(Random& random, const Shape& shape);

/// Infinite if the shapes differ, or a NaN or an infinity is in only one of them.
double max_difference(const Array& a, const Array& b);

/// A copy of an array in another type, in row-major or column-major order.
class TypedArray {
 public:
  TypedArray(const Array& array, weft_dtype dtype, bool is_column_major = false);
  TypedArray(const TypedArray&) = delete;
  TypedArray& operator=(const TypedArray&) = delete;

  [[nodiscard]] const Tensor& tensor() const { return tensor_; }

 private:
  std::vector<std::byte> bytes_;
  Tensor tensor_;
};

}  // namespace weft::test
