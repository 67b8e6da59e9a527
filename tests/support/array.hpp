// An array of any shape that tests can compute with, and a way to put it through an operation.
#pragma once

#include <weft/registry.hpp>

#include <map>

#include "support/blend.hpp"

namespace weft::test {

using Shape = std::vector<Index>;

struct Array {
  Shape shape;
  std::vector<double> values;  ///< In row-major order.

  Array() = default;
  explicit Array(Shape extents);
  explicit Array(const Tensor& tensor);

  [[nodiscard]] Tensor tensor() const { return {values.data(), shape}; }
  [[nodiscard]] double largest() const;  ///< Of the finite magnitudes.

  bool operator==(const Array&) const = default;
};

using Arrays = std::map<std::string, Array>;

/// Whole numbers from 0 to 255, so that every type holds them.
Array random_array(Random& random, const Shape& shape);

/// Infinite if the shapes differ, or a NaN or an infinity is in only one of them.
double max_difference(const Array& a, const Array& b);

/// The whole of which each rank has a part.
Array whole_on_all(Communicator& ranks, const Tensor& part);

/// A copy in another type, and perhaps in column-major order.
class Typed {
 public:
  Typed(const Array& array, weft_dtype dtype, bool is_column_major = false);
  Typed(const Typed&) = delete;
  Typed& operator=(const Typed&) = delete;

  [[nodiscard]] const Tensor& tensor() const { return tensor_; }

 private:
  std::vector<std::byte> bytes_;
  Tensor tensor_;
};

/// The whole of an output, on every rank.
struct Transformed {
  Array array;
  Arrays arrays;
  weft_dtype dtype{};
  Options attributes;
  Progress progress;
  std::vector<std::string> warnings;

  /// A view of it.
  [[nodiscard]] Data as_input() const;
};

struct Runner {
  Placement placement{.backend = "omp"};
  const Registry& backends = registry();

  /// Named arrays go to the port `input`, as does a tensor unless the operation is `idwt`.
  [[nodiscard]] Transformed operator()(const std::string& operation, const Data& input,
                                       const Options& options = {},
                                       const std::string& output = "output") const;
};

}  // namespace weft::test
