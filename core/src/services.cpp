#include "services.hpp"

#include <weft/options.hpp>
#include <weft/system.hpp>

#include <iostream>
#include <string_view>
#include <utility>

#include "control_group.hpp"

namespace weft {
namespace {

Services& services_at(void* self) { return *static_cast<Services*>(self); }

}  // namespace

Services::Services(Registry registry, const Backend& backend, Placement placement)
    : registry_(std::move(registry)),
      backend_(backend),
      placement_(std::move(placement)),
      communicator_(abi::to_c(*placement_.communicator)) {
  communicator_.cores = cores_for(*placement_.communicator);
}

weft_host Services::host_table() {
  return {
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
            abi::guard(&ignored,
                       [&] { services_at(self).log(static_cast<LogLevel>(level), message); });
          },
      .available_memory =
          [](void* self) { return available_memory(services_at(self).communicator_.local_ranks); },
      .create =
          [](void* self, const char* operation, const weft_value* options, const char* backend,
             void* stream, weft_instance* instance, weft_error* error) {
            return abi::guard(error, [&] {
              *instance = services_at(self)
                              .services_for(operation, backend, stream)
                              .instantiate(operation, abi::from_c(*options).get<Options>());
            });
          },
      .extension = [](void* self, const char* name) { return services_at(self).extension(name); },
  };
}

weft_allocator Services::allocator_table() {
  return {
      .self = this,
      .allocate =
          [](void* self, Index bytes, void** block, weft_error* error) {
            Services& services = services_at(self);
            return abi::guard(error, [&] {
              *block = services.outputs_.allocate(bytes, services.communicator_.local_ranks);
            });
          },
      .release = [](void* self, void* block) { services_at(self).outputs_.release(block); },
  };
}

weft_descriptions Services::descriptions_table() {
  return {
      .self = this,
      .describe =
          [](void* self, const char* operation, const char* named,
             const weft_operation** description, weft_error* error) {
            return abi::guard(error, [&] {
              const Services& services = services_at(self);
              const Backend& backend = services.backend_for(operation, named);
              *description = &services.registry_.provider(operation, backend)->table_of(operation);
            });
          },
  };
}

weft_memory_plan Services::memory_plan_table() {
  return {.self = this, .plan = [](void* self, Index bytes, weft_error* error) {
            return abi::guard(error, [&] { services_at(self).placement_.plan_memory(bytes); });
          }};
}

weft_choices Services::choices_table() {
  return {.self = this, .report = [](void* self, const char* option, const weft_value* value) {
            weft_error ignored;
            abi::guard(&ignored, [&] {
              services_at(self).placement_.note_choice(option, abi::from_c(*value));
            });
          }};
}

const void* Services::extension(const char* name) const {
  if (std::string_view(name) == WEFT_EXTENSION_CHOICES)
    return placement_.note_choice ? &choices_ : nullptr;
  if (std::string_view(name) == WEFT_EXTENSION_MEMORY_PLAN)
    return placement_.plan_memory ? &memory_plan_ : nullptr;
  if (std::string_view(name) == WEFT_EXTENSION_ALLOCATOR) return &allocator_;
  if (std::string_view(name) == WEFT_EXTENSION_DESCRIPTIONS) return &descriptions_;
  const void* lent = lender_ != nullptr ? lender_->extension(resources_.get(), name) : nullptr;
  if (lent != nullptr) return lent;
  const std::optional<Embedding> host = embedding();
  return host && host->extension != nullptr ? host->extension(name) : nullptr;
}

void Services::open_resources() {
  const weft_plugin& plugin = backend_.library().table();
  const auto* lender = extension_of<weft_lender>(plugin, WEFT_EXTENSION_LENDER);
  void* resources = nullptr;
  abi::call(lender->open, &plugin, &host_, &resources);
  resources_ = {resources, lender->close};
  lender_ = lender;
}

weft_instance Services::instantiate(const std::string& operation, const Options& options) {
  const PluginLibrary& library = *registry_.provider(operation, backend_);
  abi::ValueStore store;
  const weft_value table = store.to_c(resolve(library.describe(operation).options, options));
  if (!library.index().family.empty() && lender_ == nullptr) open_resources();
  weft_instance instance{&library.table_of(operation), nullptr};
  abi::call(instance.operation->create, instance.operation, &host_, &table, &instance.self);
  return instance;
}

const weft_stream* Services::lent_stream() const {
  return static_cast<const weft_stream*>(extension(WEFT_EXTENSION_STREAM));
}

const Backend& Services::backend_for(const std::string& operation, const char* named) const {
  if (named == nullptr && registry_.provider(operation, backend_) != nullptr) return backend_;
  return registry_.choose(operation, named != nullptr ? named : "auto");
}

Services& Services::services_for(const std::string& operation, const char* named, void* stream) {
  const Backend& backend = backend_for(operation, named);
  const auto fits = [&](const Services& services) {
    const weft_stream* lent = services.lent_stream();
    return &services.backend_ == &backend &&
           (services.placement_.stream == stream || (lent != nullptr && lent->stream == stream));
  };
  if (fits(*this)) return *this;
  for (Services& child : children_) {
    if (fits(child)) return child;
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
