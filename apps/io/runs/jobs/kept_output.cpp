#include "runs/jobs/kept_output.hpp"

#include <weft/gather.hpp>
#include <weft/remote.hpp>

#include "image/image_array.hpp"
#include "image/originals.hpp"

namespace weft::io {
namespace {

/// Copies the whole output to every rank, since it may be a view of an input that is about to be
/// freed.
formats::OwnedData whole_copy(const Data& parts, Communicator& ranks) {
  formats::OwnedData copy;
  static_cast<Data&>(copy) = parts;
  copy.memory.push_back(formats::find_original(parts));
  const auto complete = [&](Tensor& tensor) {
    if (!tensor) return;
    if (tensor.is_on_device()) throw Error("the operation left an output on its device");
    std::vector<std::byte> storage;
    const Tensor whole = gather(ranks, tensor, storage);
    tensor = copy.allocate(tensor.dtype(),
                           {tensor.raw().global_shape, tensor.raw().global_shape + tensor.ndim()});
    if (ranks.rank() == 0) pack(whole, tensor.bytes());
    broadcast(ranks, std::span(tensor.bytes(), tensor.shape(0) * tensor.row_bytes()));
  };
  complete(copy.tensor);
  for (auto& [name, array] : copy.arrays) complete(array);
  return copy;
}

bool is_view_of(const Data& output, const Data& input) {
  for (const Tensor& view : output.tensors()) {
    for (const Tensor& array : input.tensors()) {
      const std::span extent = array.extent();
      if (view.bytes() >= extent.data() && view.bytes() < extent.data() + extent.size())
        return true;
    }
  }
  return false;
}

}  // namespace

void KeptOutput::take(const std::shared_ptr<Operation>& producer, const std::string& port,
                      const InMemory& inputs, Communicator& ranks) {
  const Data& output = producer->data(port);
  downloaded_.reset();
  if (!output.stays_on_device || !output.is_on_device()) {
    data_ = whole_copy(output, ranks);
    return;
  }
  synchronize(*producer);
  producer_ = producer;
  port_ = port;
  data_ = {{output, {producer, formats::find_original(output)}}};
  for (const auto& [name, input] : inputs) {
    if (is_view_of(output, input))
      data_.memory.insert(data_.memory.end(), input.memory.begin(), input.memory.end());
  }
}

formats::OwnedData KeptOutput::converted(PortKind from, PortKind to,
                                         const formats::FileOptions& options,
                                         bool takes_device_memory) {
  if (producer_ && takes_device_memory) {
    const formats::DeviceSamples device(producer_);
    if (auto data = formats::converted_on_device(data_, from, to, options, device))
      return std::move(*data);
  }
  return formats::converted(on_host(), from, to, options);
}

formats::ValueRange KeptOutput::extremes() const {
  return formats::DeviceSamples(producer_).extremes_of(data_.tensor);
}

const formats::OwnedData& KeptOutput::on_host() {
  if (!producer_) return data_;
  if (downloaded_) return *downloaded_;
  formats::OwnedData& copy = downloaded_.emplace(formats::OwnedData{keep(*producer_, port_)});
  copy.memory.push_back(formats::find_original(copy));
  if (copy.tensor && !copy.tensor.is_dense()) copy.tensor = copy.copy(copy.tensor);
  return copy;
}

}  // namespace weft::io
