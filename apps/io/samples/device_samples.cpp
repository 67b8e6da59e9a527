#include "samples/device_samples.hpp"

#include <weft/remote.hpp>

#include <utility>

namespace weft::formats {

DeviceSamples::DeviceSamples(std::shared_ptr<const Operation> operation)
    : operation_(std::move(operation)), table_(operation_->instance_context()->samples) {}

bool DeviceSamples::can_read(const Tensor& tensor) const {
  return table_ != nullptr && (tensor.holds<float>() || tensor.holds<double>()) &&
         tensor.is_dense();
}

ValueRange DeviceSamples::extremes_of(const Tensor& floats) const {
  ValueRange extremes;
  abi::call(table_->extremes, table_->self, &floats.raw(), &extremes.low, &extremes.high);
  return extremes;
}

Quantized DeviceSamples::quantize(const Tensor& floats, double white, weft_dtype dtype) const {
  const double levels = range_of(dtype, dtype.bits).high;
  void* pixels = nullptr;
  weft_clipping clipping{};
  abi::call(table_->quantize, table_->self, &floats.raw(), levels / white, std::int32_t{dtype.bits},
            &pixels, &clipping);
  // The copy of `this` keeps the backend's resources open until the memory has been released.
  const std::shared_ptr<void> block(
      pixels, [*this](void* memory) { table_->release(table_->self, memory); });
  const Tensor samples = Tensor(pixels, dtype, floats.shape()).on(floats.raw().device);
  return {.samples = {{{.tensor = samples}, {block}}},
          .original = floats,
          .scale = {0, white},
          .worst_clipped = static_cast<double>(clipping.worst) / levels,
          .mean_clipped =
              static_cast<double>(clipping.total) / levels / static_cast<double>(floats.size())};
}

}  // namespace weft::formats
