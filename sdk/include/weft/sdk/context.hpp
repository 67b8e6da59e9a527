// The services that the host lends to an operation.
#pragma once

#include <weft/abi.h>
#include <weft/communicator.hpp>
#include <weft/remote.hpp>

#include <memory>
#include <string>

namespace weft {

class Context {
 public:
  explicit Context(const weft_host& host) : host_(host), communicator_(*host.communicator) {}

  [[nodiscard]] int threads() const { return host_.threads; }
  [[nodiscard]] int device() const { return host_.device; }
  [[nodiscard]] int block_size() const { return host_.block_size; }
  [[nodiscard]] void* stream() const { return host_.stream; }
  [[nodiscard]] Communicator& communicator() { return communicator_; }

  /// Bytes of host memory that can be had now.
  [[nodiscard]] Index available_memory() const { return host_.available_memory(host_.self); }

  void note(const std::string& message) const {
    host_.log(host_.self, WEFT_LOG_NOTE, message.c_str());
  }
  void warn(const std::string& message) const {
    host_.log(host_.self, WEFT_LOG_WARNING, message.c_str());
  }

  /// Tells the host the value that the operation has chosen for an option that the user may leave
  /// out. It then stands in the run's report and record.
  void report_choice(const std::string& option, const Value& value) const;

  /// Another operation by name, such as a trainer's environment. It must not outlive its creator.
  /// With no `backend`, it runs on this operation's backend if that offers it.
  template <class Interface = Operation>
  [[nodiscard]] std::unique_ptr<Interface> create(const std::string& operation,
                                                  const Options& options = {},
                                                  const std::string& backend = "",
                                                  void* stream = nullptr) const {
    return abi::narrow<Interface>(create_any(operation, options, backend, stream), operation);
  }

  /// The options and ports of the operation that create() would give for the same names.
  [[nodiscard]] OperationInfo describe(const std::string& operation,
                                       const std::string& backend = "") const;

  /// The table that the host or the backend has under that name, or null. abi.h lists them.
  template <class Table>
  [[nodiscard]] const Table* extension(const char* name) const {
    if (host_.extension == nullptr) return nullptr;
    return static_cast<const Table*>(host_.extension(host_.self, name));
  }

 private:
  [[nodiscard]] std::unique_ptr<Operation> create_any(const std::string& operation,
                                                      const Options& options,
                                                      const std::string& backend,
                                                      void* stream) const;

  const weft_host& host_;
  abi::RemoteCommunicator communicator_;
};

}  // namespace weft
