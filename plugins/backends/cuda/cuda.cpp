// The backend `cuda` when nvcc compiles this file, and `hip` when hipcc does. It lends a GPU, a
// stream and the queue of work on that stream to each operation.
#include <weft/sdk/plugin.hpp>

#include "devices.cuh"
#include "queue_table.cuh"
#include "samples.cuh"

namespace weft::gpu {
namespace {

/// The caller's stream if there is one, and else a new one.
class Stream {
 public:
  Stream(int device, void* given) : stream_(static_cast<GPU(Stream_t)>(given)) {
    check(GPU(SetDevice)(device), "start");
    if (given != nullptr) return;
    check(GPU(StreamCreateWithFlags)(&stream_, GPU(StreamNonBlocking)), "create a stream");
    own_.reset(stream_);
  }

  [[nodiscard]] GPU(Stream_t) get() const { return stream_; }

 private:
  GPU(Stream_t) stream_;
  Owned<GPU(Stream_t), GPU(StreamDestroy)> own_;
};

class StreamResources final : public Resources {
 public:
  explicit StreamResources(Context& context)
      : device_(devices().usable.at(context.device())),
        stream_(device_, context.stream()),
        queue_(device_, stream_.get(), context.communicator().cores()) {}

  [[nodiscard]] const void* extension(std::string_view name) const override {
    if (name == WEFT_EXTENSION_QUEUE) return &queue_table_;
    if (name == WEFT_EXTENSION_SAMPLES) return &samples_table_;
    return name == WEFT_EXTENSION_STREAM ? &stream_table_ : nullptr;
  }

 private:
  int device_;
  Stream stream_;
  Queue queue_;
  weft_stream stream_table_{{device_type, device_}, stream_.get()};
  weft_queue queue_table_ = table_of(queue_);
  weft_samples samples_table_ = samples_table_of(queue_);
};

}  // namespace
}  // namespace weft::gpu

void weft::define_plugin(Plugin& plugin) {
  plugin.name = plugin.lends_to = WEFT_FAMILY;
  plugin.summary = concat(gpu::vendor, " GPUs");
  plugin.rank = 40;
  if (plugin.name == "hip") {
    plugin.stands_in_for = "cuda";
    plugin.rank = 30;
  }
  // The driver and a context take some tenths of a second. Transfers pass through pinned memory,
  // which the host's cores fill at about 10 GB/s.
  plugin.overhead = {.start_seconds = 0.4, .seconds_per_byte = 1e-10};
  plugin.probe = gpu::list_devices;
  plugin.acquire = gpu::acquire_device;
  plugin.inspect = gpu::inspect_device;
  plugin.lend = [](Context& context) { return std::make_unique<gpu::StreamResources>(context); };
}
