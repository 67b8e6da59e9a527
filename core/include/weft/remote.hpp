// Solver, Transform and Simulator over an instance on the other side of the C interface.
#pragma once

#include <weft/abi.h>
#include <weft/operation.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace weft::abi {

/// What the creator of an instance knows about where it runs.
struct InstanceContext {
  int rank = 0;
  std::optional<weft_device> device{};  ///< The device that the backend has lent, if it is known.
  std::shared_ptr<void> services{};     ///< Kept alive until the instance has been destroyed.
  std::function<std::shared_ptr<const void>(const void*)> block_at{};  ///< As in Operation.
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
