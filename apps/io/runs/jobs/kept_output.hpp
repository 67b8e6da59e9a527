// An output that later steps of a pipeline read.
#pragma once

#include <weft/communicator.hpp>
#include <weft/description.hpp>
#include <weft/operation.hpp>

#include <map>
#include <optional>

#include "samples/array.hpp"

namespace weft::io {

/// Data by port name. Every rank has all of it.
using InMemory = std::map<std::string, formats::OwnedData>;

class KeptOutput {
 public:
  /// Whether some reader can take it from the memory of the device that makes it.
  bool may_stay_on_device = false;

  /// Copies an output in host memory to every rank. For one on a device, it waits for the work that
  /// fills it, so that any stream may read it, and keeps the operation alive in place of a copy.
  /// That must then not run again while the output is read.
  void take(const std::shared_ptr<Operation>& producer, const std::string& port,
            const InMemory& inputs, Communicator& ranks);

  /// The output as a port of the kind `to` takes it. It is in host memory, unless the reader
  /// `takes_device_memory` and the device can convert it.
  formats::OwnedData converted(PortKind from, PortKind to, const formats::FileOptions& options,
                               bool takes_device_memory);

  /// The least and the greatest sample of a float picture that converted() has left on the device.
  [[nodiscard]] formats::ValueRange extremes() const;

  /// Downloads it at the first call, if it is on a device. A single array is dense.
  const formats::OwnedData& on_host();

  /// Null unless the output is on a device.
  [[nodiscard]] const Operation* producer() const { return producer_.get(); }

 private:
  formats::OwnedData data_;
  std::shared_ptr<Operation> producer_;
  std::string port_;
  std::optional<formats::OwnedData> downloaded_;
};

}  // namespace weft::io
