// Adds operations that run on an executor to a plugin. There is one way to write them:
//
// An operation is a template over its executor. Its constructor takes (Arguments&, Context&, Ex&).
//
//   template <Executor Ex>
//   void add_operations(const Operations<Ex>& operations) {
//     operations.template add<Blur>("blur", "Blurs a picture");
//   }
//
// A large tool keeps its host code in .cpp files, which are compiled once. That code calls one
// interface of kernels, and only the template that implements the interface sees the executor.
//
//   // In a .cpp file. Flip's constructor takes (Arguments&, Context&, Kernels&).
//   void add_operations(const Operations<Kernels>& operations) {
//     operations.add<Flip>("flip", "Simulates a liquid");
//   }
//
//   template <Executor Ex>
//   void add_operations(const Operations<Ex>& operations) {
//     add_operations(operations.template with_kernels<Kernels, KernelsOn<Ex>>());
//   }
//
// family.hpp gives the Operations for the family that a source file is being compiled for.
#pragma once

#include <weft/sdk/executor.hpp>
#include <weft/sdk/plugin.hpp>

#include <functional>
#include <memory>
#include <string>
#include <utility>

namespace weft {

/// Each instance of an operation gets an executor of its own.
template <class Ex>
using ExecutorFactory = std::function<std::shared_ptr<Ex>(Context&)>;

/// Where the tensors of an executor's operations may lie. An executor that names its device() may
/// also have a static `device_type`, and then the host refuses other kinds of device.
template <class Ex>
constexpr Devices devices_of() {
  if constexpr (requires { Ex::device_type; }) {
    return host_only | devices_of(Ex::device_type);
  } else if constexpr (requires(Ex& ex) { ex.device(); }) {
    return any_device;
  } else {
    return host_only;
  }
}

/// `Ex` is an executor, or a tool's interface of kernels.
template <class Ex>
class Operations {
 public:
  Operations(Plugin& plugin, ExecutorFactory<Ex> make, Devices devices = devices_of<Ex>())
      : plugin_(plugin), make_(std::move(make)), devices_(devices) {}

  template <template <class> class Op>
  Plugin::Entry& add(const std::string& name, const std::string& summary) const {
    return add<Op<Ex>>(name, summary);
  }

  template <class Op>
  Plugin::Entry& add(const std::string& name, const std::string& summary) const {
    Plugin::Entry& entry =
        plugin_.add_entry<Op>(name, summary, [make = make_](auto& parts, Context& context) {
          const std::shared_ptr<Ex> ex = make(context);
          parts.executor = ex;
          parts.operation = std::make_unique<Op>(parts.arguments, context, *ex);
        });
    for (PortInfo& port : entry.info.ports) port.devices = host_only | (port.devices & devices_);
    return entry;
  }

  /// For host code that sees only `Interface`. Each instance of an operation gets an
  /// `Implementation`, which is constructed from (Ex&, Context&).
  template <class Interface, class Implementation>
  [[nodiscard]] Operations<Interface> with_kernels() const {
    struct ExecutorAndKernels {
      ExecutorAndKernels(std::shared_ptr<Ex> executor, Context& context)
          : ex(std::move(executor)), kernels(*ex, context) {}

      std::shared_ptr<Ex> ex;
      Implementation kernels;
    };
    const auto make_kernels = [make = make_](Context& context) {
      const auto both = std::make_shared<ExecutorAndKernels>(make(context), context);
      return std::shared_ptr<Interface>(both, &both->kernels);
    };
    return {plugin_, make_kernels, devices_};
  }

 private:
  Plugin& plugin_;
  ExecutorFactory<Ex> make_;
  Devices devices_;
};

}  // namespace weft
