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

  /// Another operation by name, such as a trainer's environment. It must not outlive its creator.
  /// With no `backend`, it is on this one if that offers it.
  template <class Interface = Operation>
  [[nodiscard]] std::unique_ptr<Interface> create(const std::string& operation,
                                                  const Options& options = {},
                                                  const std::string& backend = "",
                                                  void* stream = nullptr) const {
    abi::ValueStore store;
    const weft_value table = store.to_c(options);
    weft_instance instance{};
    abi::call(host_.create, host_.self, operation.c_str(), &table,
              backend.empty() ? nullptr : backend.c_str(),
              stream != nullptr ? stream : host_.stream, &instance);
    return abi::narrow<Interface>(abi::adopt(instance, nullptr, host_.communicator->rank),
                                  operation);
  }

 private:
  const weft_host& host_;
  abi::RemoteCommunicator communicator_;
};

}  // namespace weft
