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
              [](void* self, const char* operation, const weft_value* options, const char* on,
                 void* stream, weft_instance* instance, weft_error* error) {
                return abi::guard(error, [&] {
                  *instance = static_cast<Services*>(self)
                                  ->for_child(operation, on, stream)
                                  .instantiate(operation, abi::from_c(*options).get<Options>());
                });
              },
      } {}

weft_instance Services::instantiate(const std::string& operation, const Options& options) const {
  return backend_.instantiate(operation, options, host_);
}

const Services& Services::for_child(const std::string& operation, const char* named, void* stream) {
  const bool stays = named == nullptr && backend_.find(operation) != nullptr;
  const Backend& backend =
      stays ? backend_ : registry_.choose(operation, named != nullptr ? named : "auto");
  for (const Services& child : children_) {
    if (&child.backend_ == &backend && child.placement_.stream == stream) return child;
  }
  Placement placement = placement_;
  placement.stream = stream;
  if (&backend != &backend_) {
    placement.backend = backend.name();
    placement.device.reset();
    if (!backend_.has_threads()) placement.threads = 0;
    placement = registry_.place(operation, placement);
  }
  return children_.emplace_back(registry_, backend, placement);
}

void Services::log(LogLevel level, const std::string& message) const {
  if (placement_.log) {
    placement_.log(level, message);
  } else if (level == LogLevel::warning && communicator_.rank == 0) {
    std::cerr << "weft: warning: " << message << '\n';
  }
}

}  // namespace weft
