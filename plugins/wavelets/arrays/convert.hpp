// Users' arrays, of any type and with any strides, on their way to the kernels and back.
#pragma once

#include <wavelets/engine.hpp>

#include <limits>

namespace weft::wavelets {

/// value * scale, clipped.
struct Mapping {
  double scale = 1;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();

  bool operator==(const Mapping&) const = default;
};

/// Converts `count` neighbouring numbers, from number `first` on.
void convert_run(const void* from, weft_dtype from_type, Index first, void* to, weft_dtype to_type,
                 Index count);

/// Between arrays of one shape in host memory. `to` has a type that transforms work in.
void convert(Engine& engine, const Tensor& from, const Tensor& to, const Mapping& mapping = {});

/// Dense, of that type, and in the executor's memory. Copies only if it has to.
DeviceTensor load(Engine& engine, const Tensor& array, weft_dtype dtype, double scale = 1);

/// In host memory, from a dense array in the executor's. Copies only if it has to.
DeviceTensor unload(Engine& engine, const DeviceTensor& array);

/// Calls visit(a, b, count, step in a, step in b) on the lines of two arrays of one shape, where a
/// and b count elements from the arrays' starts.
using LineVisitor = std::function<void(Index, Index, Index, Index, Index)>;
void for_each_line(const Tensor& a, const Tensor& b, const LineVisitor& visit);

}  // namespace weft::wavelets
