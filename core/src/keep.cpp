#include <weft/keep.hpp>

#include <weft/pages.hpp>
#include <weft/remote.hpp>

#include <algorithm>
#include <utility>

namespace weft {
namespace {

std::vector<Tensor*> tensors_in(Data& data) {
  std::vector<Tensor*> tensors;
  if (data.tensor) tensors.push_back(&data.tensor);
  for (auto& named : data.arrays) tensors.push_back(&named.second);
  return tensors;
}

void keep_on_host(const Operation& operation, Tensor& tensor, KeptData& kept) {
  if (auto block = operation.block_at(tensor.bytes())) {
    kept.memory.push_back(std::move(block));
    return;
  }
  const auto copy = std::make_shared<std::vector<std::byte>>(tensor.shape(0) * tensor.row_bytes());
  pack(tensor, copy->data());
  Tensor dense(copy->data(), tensor.dtype(), tensor.shape());
  for (int axis = 0; axis < tensor.ndim(); ++axis) {
    dense = dense.as_part(axis, tensor.raw().offset[axis], tensor.raw().global_shape[axis]);
  }
  tensor = dense;
  kept.memory.push_back(copy);
}

/// The tensors keep their strides. Those that are views of one array come in one transfer.
void download_with(const weft_queue& queue, std::vector<Tensor*> tensors, KeptData& kept) {
  const auto start_of = [](const Tensor* tensor) { return tensor->extent().data(); };
  std::ranges::sort(tensors, {}, start_of);
  std::vector<weft_transfer> transfers;
  for (auto first = tensors.begin(), last = first; first != tensors.end(); first = last) {
    std::byte* const begin = start_of(*first);
    std::byte* end = begin + 1;
    for (; last != tensors.end() && start_of(*last) < end; ++last)
      end = std::max(end, start_of(*last) + (*last)->extent().size());
    const Index bytes = end - begin;
    const std::shared_ptr<std::byte> copy(map_pages(bytes),
                                          [bytes](std::byte* block) { unmap_pages(block, bytes); });
    kept.memory.push_back(copy);
    transfers.push_back({copy.get(), begin, bytes});
    for (Tensor* tensor : std::span(first, last))
      *tensor = tensor->moved_to(copy.get() + (tensor->bytes() - begin));
  }
  abi::call(queue.download, queue.self, transfers.data(), std::ssize(transfers));
}

}  // namespace

void download(const Operation& operation, KeptData& data) {
  std::vector<Tensor*> on_device;
  for (Tensor* tensor : tensors_in(data)) {
    if (tensor->size() == 0) *tensor = tensor->moved_to(nullptr);
    if (tensor->is_on_device()) on_device.push_back(tensor);
  }
  if (on_device.empty()) return;
  const abi::InstanceContext* context = operation.instance_context();
  if (context == nullptr || context->queue == nullptr)
    throw InputError("an array lies on a device, and cannot be kept");
  download_with(*context->queue, std::move(on_device), data);
}

KeptData keep(Operation& operation, const std::string& port) {
  KeptData kept{operation.data(port), {}};
  kept.require_made();
  for (Tensor* tensor : tensors_in(kept)) {
    if (tensor->size() > 0 && !tensor->is_on_device()) keep_on_host(operation, *tensor, kept);
  }
  download(operation, kept);
  return kept;
}

}  // namespace weft
