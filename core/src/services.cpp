#include "services.hpp"

#include <weft/system.hpp>

#include <iostream>
#include <utility>

namespace weft {

Services::Services(Registry registry, const Backend& backend, Placement placement)
    : registry_(std::move(registry)),
      backend_(backend),
      placement_(std::move(placement)),
      communicator_(abi::to_c(*placement_.communicator)),
      host_{
          .size = sizeof(weft_host),
          .self = this,
          .threads = placement_.threads,
          .device = placement_.device.value_or(0),
          .block_size = placement_.block_size,
          .stream = placement_.stream,
          .communicator = &communicator_,
          .log =
              [](void* self, std::int32_t level, const char* message) {
                weft_error ignored;  // A log that fails must not end the run.
                abi::guard(&ignored, [&] {
                  static_cast<Services*>(self)->log(static_cast<LogLevel>(level), message);
                });
              },
          .available_memory =
              [](void* self) {
                return available_memory(static_cast<Services*>(self)->communicator_.local_ranks);
              },
          .create =
              [](void* self, const char* operation, const weft_value* options,
                 weft_instance* instance, weft_error* error) {
                return abi::guard(error, [&] {
                  *instance = static_cast<Services*>(self)->instantiate(
                      operation, abi::from_c(*options).get<Options>());
                });
              },
      } {}

weft_instance Services::instantiate(const std::string& operation, const Options& options) const {
  const Backend& backend =
      backend_.find(operation) != nullptr ? backend_ : registry_.choose(operation, "auto");
  return backend.instantiate(*backend.find(operation), options, host_);
}

void Services::log(LogLevel level, const std::string& message) const {
  if (placement_.log) {
    placement_.log(level, message);
  } else if (level == LogLevel::warning && communicator_.rank == 0) {
    std::cerr << "weft: warning: " << message << '\n';
  }
}

}  // namespace weft
