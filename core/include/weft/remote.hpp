// Solver, Transform and Simulator over an instance on the other side of the C interface.
#pragma once

#include <weft/abi.h>
#include <weft/extensions/queue.h>
#include <weft/extensions/samples.h>
#include <weft/operation.hpp>

#include <functional>
#include <map>
#include <memory>
#include <string>

namespace weft::abi {

/// Is given the inputs at each start(). It may return another instance of the operation, from
/// adopt(), which then takes over for good.
using Successor = std::function<std::unique_ptr<Operation>(const std::map<std::string, Data>&)>;

/// What the creator of an instance knows about where it runs.
struct InstanceContext {
  int rank = 0;
  std::string backend{};
  const weft_stream* stream = nullptr;    ///< The device that the backend has lent, if it is known.
  const weft_queue* queue = nullptr;      ///< The queue of that device.
  const weft_samples* samples = nullptr;  ///< Rounds and measures floats on that device.
  std::shared_ptr<void> services{};       ///< Kept alive until the instance has been destroyed.
  std::function<std::shared_ptr<const void>(const void*)> block_at{};  ///< As in Operation.
  Successor successor{};
};

/// Takes over `instance`, and checks what passes through its ports.
std::unique_ptr<Operation> adopt(weft_instance instance, InstanceContext context);

/// The operation as a Solver, a Transform or a Simulator.
template <class Interface>
std::unique_ptr<Interface> narrow(std::unique_ptr<Operation> operation, const std::string& name) {
  if (dynamic_cast<Interface*>(operation.get()) == nullptr) {
    throw InputError(concat("'", name, "' is another kind of operation than was asked for"));
  }
  return std::unique_ptr<Interface>(static_cast<Interface*>(operation.release()));
}

}  // namespace weft::abi

// These take an operation from Registry::create().
namespace weft {

/// The backend that it runs on. With `auto`, start() may change that.
std::string backend_of(const Operation& operation);

/// The GPU that it runs on, and the stream that it queues its work on. Null on other hardware.
const weft_stream* stream_of(const Operation& operation);

/// Returns when the work that it has queued is done. Throws Error if a kernel has failed.
void synchronize(const Operation& operation);

}  // namespace weft
