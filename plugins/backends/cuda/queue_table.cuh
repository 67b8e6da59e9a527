// A Queue's form in the C interface.
#pragma once

#include "queue.cuh"

namespace weft::gpu {

inline Queue& queue_at(void* self) { return *static_cast<Queue*>(self); }

/// Calls body(queue) with the queue's device current, since the calling thread may have changed.
template <class Body>
weft_status on_queue(void* self, weft_error* error, const Body& body) {
  return abi::guard(error, [&] {
    queue_at(self).activate();
    body(queue_at(self));
  });
}

inline Clock::Event* event_at(void* event) { return static_cast<Clock::Event*>(event); }

inline weft_queue table_of(Queue& own) {
  weft_queue table{.self = &own, .costs = &own.costs(), .block_counter = own.block_counter()};
  table.upload = [](void* self, void* to, const void* from, Index bytes, weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) { queue.upload(to, from, bytes); });
  };
  table.download = [](void* self, const weft_transfer* transfers, Index count, weft_error* error) {
    return on_queue(self, error,
                    [&](Queue& queue) { queue.download({transfers, transfers + count}); });
  };
  table.copy = [](void* self, void* to, const void* from, Index bytes, weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) { queue.copy(to, from, bytes); });
  };
  table.zero = [](void* self, void* to, Index bytes, weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) { queue.zero(to, bytes); });
  };
  table.wait = [](void* self, weft_error* error) {
    return on_queue(self, error, [](Queue& queue) { queue.wait(); });
  };
  table.announce = [](void* self, std::int32_t kernels, weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) { queue.announce(kernels); });
  };
  table.parameters = [](void* self, const void* from, Index bytes, const void** on_device,
                        weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) { *on_device = queue.parameters(from, bytes); });
  };
  table.begin_graph = [](void* self, const void* name, weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) { queue.begin_graph(name); });
  };
  table.end_graph = [](void* self, Index times, Index* launched, weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) { *launched = queue.end_graph(times); });
  };
  table.record_event = [](void* self, void** event, weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) { *event = queue.record_event(); });
  };
  table.elapsed = [](void* self, void* from, void* to, double* seconds, weft_error* error) {
    return on_queue(self, error,
                    [&](Queue& queue) { *seconds = queue.elapsed(event_at(from), event_at(to)); });
  };
  table.release_event = [](void* self, void* event) {
    weft_error ignored;
    abi::guard(&ignored, [&] { queue_at(self).release_event(event_at(event)); });
  };
  table.sort = [](void* self, const weft_sort* sort, void* scratch, Index* bytes,
                  weft_error* error) {
    return on_queue(self, error,
                    [&](Queue& queue) { *bytes = queue.sort(*sort, scratch, *bytes); });
  };
  table.exclusive_scan = [](void* self, Index* values, Index count, void* scratch, Index* bytes,
                            weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) {
      *bytes = queue.exclusive_scan(values, count, scratch, *bytes);
    });
  };
  table.note_fallback = [](void* self, const char* text, weft_error* error) {
    return abi::guard(error, [&] { queue_at(self).note_fallback(text); });
  };
  table.fallback = [](void* self, std::int32_t number) { return queue_at(self).fallback(number); };
  return table;
}

}  // namespace weft::gpu
