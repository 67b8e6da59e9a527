#include <weft/keep.hpp>

#include <utility>

namespace weft {

KeptData keep(Operation& operation, const std::string& port) {
  KeptData kept{operation.data(port), {}};
  kept.require_made();
  const auto hold = [&](Tensor& tensor) {
    if (tensor.size() == 0) return;
    if (tensor.raw().device.type != WEFT_DEVICE_CPU) {
      throw InputError(concat("the output '", port, "' lies on a device, and cannot be kept"));
    }
    if (auto block = operation.block_at(tensor.bytes())) {
      kept.memory.push_back(std::move(block));
      return;
    }
    const auto copy =
        std::make_shared<std::vector<std::byte>>(tensor.shape(0) * tensor.row_bytes());
    pack(tensor, copy->data());
    Tensor dense(copy->data(), tensor.dtype(), tensor.shape());
    for (int axis = 0; axis < tensor.ndim(); ++axis) {
      dense = dense.as_part(axis, tensor.raw().offset[axis], tensor.raw().global_shape[axis]);
    }
    tensor = dense;
    kept.memory.push_back(copy);
  };
  hold(kept.tensor);
  for (auto& named : kept.arrays) hold(named.second);
  return kept;
}

}  // namespace weft
