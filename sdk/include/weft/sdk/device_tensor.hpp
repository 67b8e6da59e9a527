// Takes a port's tensor to where kernels can see it, and back.
#pragma once

#include <weft/sdk/executor.hpp>
#include <weft/stopwatch.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace weft {

/// Dense, and in an executor's memory.
struct DeviceTensor {
  Tensor view;
  std::shared_ptr<Buffer<std::byte>> storage;  ///< Null if it is the caller's own array.
  double seconds = 0;                          ///< That the upload took.
};

/// The shape, type and place in the whole of `model`, dense at `data`.
inline Tensor view_like(const Tensor& model, const void* data) {
  return Tensor(data, model.dtype(), model.shape())
      .as_part(0, model.raw().offset[0], model.raw().global_shape[0]);
}

/// Uninitialised.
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

/// Copies only if it has to.
template <Executor Ex>
DeviceTensor to_device(Ex& ex, const Tensor& tensor) {
  if (Ex::shares_host_memory && tensor.is_dense()) return {tensor, nullptr};
  DeviceTensor copy = allocate_like(ex.arena(), tensor, tensor.dtype());
  const Stopwatch stopwatch;
  std::vector<std::byte> packed(tensor.is_dense() ? 0 : copy.storage->size());
  if (!packed.empty()) pack(tensor, packed.data());
  ex.upload(copy.view.bytes(), packed.empty() ? tensor.bytes() : packed.data(),
            copy.storage->size());
  copy.seconds = stopwatch.seconds();
  return copy;
}

/// Returns when the executor has done all that it was asked to. `memory` is any of its own.
template <class Ex>
void wait_for(Ex& ex, const void* memory) {
  std::byte ignored{};
  ex.download(&ignored, memory, 1);
}

/// Host memory for an output, to keep from run to run.
struct Download {
  std::vector<std::byte> storage;
  double seconds = 0;  ///< That the last one took.
};

/// For a dense tensor in the executor's memory. Copies only if it has to.
template <Executor Ex>
Tensor to_host(Ex& ex, const Tensor& tensor, Download& download) {
  if (Ex::shares_host_memory || tensor.size() == 0) return tensor;
  wait_for(ex, tensor.bytes());
  const Stopwatch stopwatch;
  download.storage.resize(tensor.shape(0) * tensor.row_bytes());
  ex.download(download.storage.data(), tensor.bytes(), std::ssize(download.storage));
  download.seconds = stopwatch.seconds();
  return view_like(tensor, download.storage.data());
}

}  // namespace weft
