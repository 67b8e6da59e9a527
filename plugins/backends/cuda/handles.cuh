// Owners of the runtime's objects.
#pragma once

#include <executors/gpu/runtime.cuh>
#include <weft/tensor.hpp>

#include <memory>
#include <type_traits>

namespace weft::gpu {

template <auto destroy>
struct Destroy {
  template <class Handle>
  void operator()(Handle handle) const {
    succeeds(destroy(handle));
  }
};

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroy<destroy>>;

using OwnedEvent = Owned<GPU(Event_t), GPU(EventDestroy)>;
using DeviceBlock = Owned<std::byte*, GPU(Free)>;
using PinnedBlock = Owned<std::byte*, free_pinned>;

inline OwnedEvent make_event(unsigned flags) {
  GPU(Event_t) event = nullptr;
  check(GPU(EventCreateWithFlags)(&event, flags), "create an event");
  return OwnedEvent(event);
}

inline DeviceBlock make_device_block(Index bytes) {
  void* block = nullptr;
  check(GPU(Malloc)(&block, bytes), "allocate memory");
  return DeviceBlock(static_cast<std::byte*>(block));
}

inline PinnedBlock make_pinned_block(Index bytes) {
  void* block = nullptr;
  check(allocate_pinned(&block, bytes), "allocate pinned memory");
  return PinnedBlock(static_cast<std::byte*>(block));
}

}  // namespace weft::gpu
