// Kernels for a caller's arrays on a device, which have any type and any strides. The type is told
// apart as they run, so that each is compiled only once.
#pragma once

#include <wavelets/kernels/elementwise.hpp>

namespace weft::wavelets::strided {

/// A MatrixView, for kernels.
class Matrix {
 public:
  explicit Matrix(const MatrixView& view)
      : data_(view.rows.bytes()),
        dtype_(view.rows.dtype()),
        rows_(offsets_in(view.rows)),
        columns_(offsets_in(view.columns)),
        first_column_(view.first_column) {}

  [[nodiscard]] WEFT_KERNEL Index offset(Index x, Index y) const {
    return rows_(y) + columns_(first_column_ + x);
  }

  [[nodiscard]] WEFT_KERNEL double get(Index i) const {
    if (dtype_.code == WEFT_FLOAT) return dtype_.bits == 32 ? as<float>(i) : as<double>(i);
    const bool is_signed = dtype_.code == WEFT_INT;
    if (dtype_.bits == 8) return is_signed ? as<std::int8_t>(i) : as<std::uint8_t>(i);
    if (dtype_.bits == 16) return is_signed ? as<std::int16_t>(i) : as<std::uint16_t>(i);
    if (dtype_.bits == 32) return is_signed ? as<std::int32_t>(i) : as<std::uint32_t>(i);
    return is_signed ? as<std::int64_t>(i) : as<std::uint64_t>(i);
  }

  WEFT_KERNEL void set(Index i, double value) const {
    if (dtype_.code != WEFT_FLOAT) {
      static_cast<std::int32_t*>(data_)[i] = static_cast<std::int32_t>(value);
    } else if (dtype_.bits == 32) {
      static_cast<float*>(data_)[i] = static_cast<float>(value);
    } else {
      static_cast<double*>(data_)[i] = value;
    }
  }

 private:
  static LineStarts offsets_in(const Tensor& array) {
    LineStarts offsets;
    for (int axis = array.ndim(); axis-- > 0;) offsets.add(array.shape(axis), array.stride(axis));
    return offsets;
  }

  template <class T>
  [[nodiscard]] WEFT_KERNEL double as(Index i) const {
    return static_cast<double>(static_cast<const T*>(data_)[i]);
  }

  void* data_;
  weft_dtype dtype_;
  LineStarts rows_, columns_;
  Index first_column_;
};

struct Convert {
  Matrix from, to;
  ScaleAndClip mapping;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const double scaled = from.get(from.offset(x, y)) * mapping.scale;
    to.set(to.offset(x, y), lesser(greater(scaled, mapping.least), mapping.most));
  }
};

/// Threads that find something all store the same value, so they need no atomics.
struct Find {
  Matrix array;
  Search search;
  int* is_found;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const Index first = array.offset(x, y);
    const double value = array.get(first);
    Index run = 1;
    while (run < search.run && array.get(first + run * search.step) == value) ++run;
    if (!elementwise::is_finite(value) || (search.negatives && value < 0) || run == search.run)
      *is_found = 1;
  }
};

}  // namespace weft::wavelets::strided
