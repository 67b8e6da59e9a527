// The functions of samples.hpp for floats that lie in a GPU's memory.
#pragma once

#include <weft/extensions/samples.h>
#include <weft/operation.hpp>

#include "samples/samples.hpp"

namespace weft::formats {

class DeviceSamples {
 public:
  /// It works on the device of `operation`, and in that operation's queue.
  explicit DeviceSamples(std::shared_ptr<const Operation> operation);

  /// Whether the tensor is dense floats, and the backend has these functions.
  [[nodiscard]] bool can_read(const Tensor& tensor) const;

  [[nodiscard]] ValueRange extremes_of(const Tensor& floats) const;

  /// Maps 0 to `white` onto uint8 or uint16, on the device. A NaN is not counted as such, but as
  /// clipped by too much to fit. Only fits() may be called on the result.
  [[nodiscard]] Quantized quantize(const Tensor& floats, double white, weft_dtype dtype) const;

 private:
  std::shared_ptr<const Operation> operation_;
  const weft_samples* table_;
};

}  // namespace weft::formats
