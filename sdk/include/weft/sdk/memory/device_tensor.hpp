// Takes a port's tensor to where kernels can see it, and back.
#pragma once

#include <weft/data.hpp>
#include <weft/sdk/queueing.hpp>
#include <weft/stopwatch.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

namespace weft {

/// A dense tensor that kernels can see, and a share in its memory.
struct DeviceTensor {
  Tensor view;
  std::shared_ptr<Buffer<std::byte>> storage;  ///< Null if it is the caller's own array.
  double seconds = 0;                          ///< The time that its upload or download took.
};

/// The shape, type and place in the whole of `model`, dense at `data`.
inline Tensor view_like(const Tensor& model, const void* data) {
  return Tensor(data, model.dtype(), model.shape())
      .as_part(0, model.raw().offset[0], model.raw().global_shape[0]);
}

/// An uninitialised tensor in the arena.
inline DeviceTensor allocate(Arena& arena, weft_dtype dtype, const std::vector<Index>& shape) {
  const Tensor model(nullptr, dtype, shape);
  auto storage = std::make_shared<Buffer<std::byte>>(arena, model.shape(0) * model.row_bytes());
  return {Tensor(storage->data(), dtype, shape), storage};
}

/// The same with the shape of `model`, and its place in the whole.
inline DeviceTensor allocate_like(Arena& arena, const Tensor& model, weft_dtype dtype) {
  DeviceTensor array = allocate(arena, dtype, model.shape());
  array.view = array.view.as_part(0, model.raw().offset[0], model.raw().global_shape[0]);
  return array;
}

/// Makes an input dense and visible to kernels. Copies only if it is not both already.
template <Executor Ex>
DeviceTensor to_device(Ex& ex, const Tensor& tensor) {
  if (tensor.is_on_device()) {  // The host has checked which device it is.
    if (!tensor.is_dense()) throw InputError("an input in a device's memory must be dense");
    return {tensor, nullptr};
  }
  if (Ex::shares_host_memory && tensor.is_dense()) return {tensor, nullptr};
  DeviceTensor copy = allocate_like(ex.arena(), tensor, tensor.dtype());
  const Stopwatch stopwatch;
  if (tensor.is_dense()) {
    ex.upload(copy.view.bytes(), tensor.bytes(), copy.storage->size());
  } else if (tensor.size() > 0) {
    // A few rows at a time stay in the cache, and need no fresh pages.
    const Index row_bytes = tensor.row_bytes();
    const Index rows = std::clamp<Index>((1 << 19) / row_bytes, 1, tensor.shape(0));
    std::vector<std::byte> packed(rows * row_bytes);
    for (Index first = 0; first < tensor.shape(0); first += rows) {
      const Index count = lesser(rows, tensor.shape(0) - first);
      pack(tensor.rows(first, count), packed.data());
      ex.upload(copy.view.bytes() + first * row_bytes, packed.data(), count * row_bytes);
    }
  }
  copy.seconds = stopwatch.seconds();
  return copy;
}

/// Uninitialised host memory for an output, which the caller can keep without a copy. Do not write
/// to it after it has been published: release it and allocate again, which gives the same memory
/// back unless the caller has kept it.
DeviceTensor allocate_output(const Context& context, weft_dtype dtype,
                             const std::vector<Index>& shape);

/// Memory that kernels write an output into. Pass it to to_host() afterwards.
template <Executor Ex>
DeviceTensor allocate_output(Ex& ex, const Context& context, weft_dtype dtype,
                             const std::vector<Index>& shape) {
  return Ex::shares_host_memory ? allocate_output(context, dtype, shape)
                                : allocate(ex.arena(), dtype, shape);
}

/// Brings an output from the executor's memory to the host's. Copies only if those differ.
template <Executor Ex>
DeviceTensor to_host(Ex& ex, const Context& context, const DeviceTensor& array) {
  const Tensor& tensor = array.view;
  if (Ex::shares_host_memory || tensor.size() == 0) return array;
  const DeviceTensor copy = allocate_output(context, tensor.dtype(), tensor.shape());
  const double seconds =
      timed_download(ex, copy.view.bytes(), tensor.bytes(), copy.storage->size());
  return {view_like(tensor, copy.view.bytes()), copy.storage, seconds};
}

/// As to_host(), unless the host lets the port's output stay on the device. The port must be
/// declared with also_on_device().
template <Executor Ex>
DeviceTensor to_port(Ex& ex, const Context& context, const DeviceTensor& array, const Data& port) {
  if constexpr (!Ex::shares_host_memory && requires { ex.device(); }) {
    if (port.stays_on_device) return {array.view.on(ex.device()), array.storage};
  }
  return to_host(ex, context, array);
}

}  // namespace weft
