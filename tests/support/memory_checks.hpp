// Checks of an operation's memory: its estimate, and the outputs that a caller keeps.
#pragma once

#include <weft/keep.hpp>
#include <weft/options.hpp>
#include <weft/plugin_library.hpp>
#include <weft/remote.hpp>

#include <functional>
#include <string>
#include <vector>

#include "support/checks.hpp"
#include "support/paths.hpp"

namespace weft::test {

/// Runs an operation of the family cpu on one thread, under a host that says how much memory is
/// available.
class MemoryTrial {
 public:
  using Bind = std::function<void(Operation&)>;

  /// `bind` sets the inputs. If there is a `bind_earlier`, a run on its inputs comes first.
  MemoryTrial(const std::string& tool, std::string operation, Options options, Bind bind,
              Bind bind_earlier = {})
      : library_(paths::plugins + "/liboperations_" + tool + "_cpu.so"),
        operation_(std::move(operation)),
        options_(std::move(options)),
        bind_(std::move(bind)),
        bind_earlier_(std::move(bind_earlier)) {}

  /// The run must be refused with a byte less than it uses, and must fit in 5% more.
  void check_estimate() {
    const Index used = run(Index{1} << 40);
    CHECK(message_of<InputError>([&] { run(used - 1); }) == Containing{"the job needs"});
    CHECK(run(used + used / 20) == used);
  }

 private:
  /// Returns the metric `memory`.
  Index run(Index available) {
    static constexpr weft_team one_thread{
        nullptr, 1, WEFT_SIMD_BASELINE,
        [](void*, Index count, void (*task)(void*, Index), void* data, weft_error*) -> weft_status {
          for (Index i = 0; i < count; ++i) task(data, i);
          return WEFT_OK;
        }};
    SingleProcess process;
    weft_communicator communicator = abi::to_c(process);
    weft_host host{};
    host.size = sizeof host;
    host.self = &available;
    host.threads = 1;
    host.communicator = &communicator;
    host.log = [](void*, std::int32_t, const char*) {};
    host.available_memory = [](void* self) { return *static_cast<Index*>(self); };
    host.extension = [](void*, const char* name) -> const void* {
      return name == std::string(WEFT_EXTENSION_TEAM) ? &one_thread : nullptr;
    };

    abi::ValueStore store;
    const weft_value options = store.to_c(resolve(library_.describe(operation_).options, options_));
    weft_instance instance{&library_.table_of(operation_), nullptr};
    abi::call(instance.operation->create, instance.operation, &host, &options, &instance.self);
    const auto operation = abi::adopt(instance, {});
    if (bind_earlier_) {
      bind_earlier_(*operation);
      operation->run();
    }
    bind_(*operation);
    return static_cast<Index>(operation->run().metric("memory"));
  }

  PluginLibrary library_;
  std::string operation_;
  Options options_;
  Bind bind_, bind_earlier_;
};

/// The addresses of a port's tensor and arrays.
inline std::vector<const void*> addresses_of(const Data& data) {
  std::vector<const void*> addresses{data.tensor.bytes()};
  for (const auto& named : data.arrays) addresses.push_back(named.second.bytes());
  return addresses;
}

/// The elements of a port's tensor and arrays, one after the other.
inline std::vector<std::byte> bytes_of(const Data& data) {
  std::vector<std::byte> bytes;
  const auto append = [&](const Tensor& tensor) {
    const std::size_t start = bytes.size();
    bytes.resize(start + tensor.size() * tensor.dtype().bits / 8);
    pack(tensor, bytes.data() + start);
  };
  append(data.tensor);
  for (const auto& named : data.arrays) append(named.second);
  return bytes;
}

/// Checks that a second run reuses an output's memory, that keep() does not copy it, and that what
/// was kept survives another run and the operation's end. `change_input` must change the result.
inline void check_keeping(std::unique_ptr<Operation> operation, const std::string& port,
                          const std::function<void()>& change_input) {
  operation->run();
  const auto published = addresses_of(operation->data(port));
  operation->run();
  CHECK(addresses_of(operation->data(port)) == published);

  const KeptData kept = keep(*operation, port);
  CHECK(addresses_of(kept) == published);
  const std::vector<std::byte> values = bytes_of(kept);
  change_input();
  operation->run();
  CHECK((bytes_of(operation->data(port)) != values));
  operation.reset();
  CHECK((bytes_of(kept) == values));
}

}  // namespace weft::test
