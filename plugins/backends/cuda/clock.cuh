// Times work on a stream with events, which need no wait of their own.
#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "handles.cuh"

namespace weft::gpu {

class Clock {
 public:
  struct Event {
    OwnedEvent handle = make_event(GPU(EventDefault));
    Index period = 0;  ///< The number of times that the stream had been idle when it was recorded.
  };

  explicit Clock(GPU(Stream_t) stream) : stream_(stream) {}

  Event* record() {
    if (unused_.empty()) unused_.push_back(&events_.emplace_back());
    Event* const event = unused_.back();
    check(GPU(EventRecord)(event->handle.get(), stream_), "record an event");
    unused_.pop_back();
    event->period = period_;
    return event;
  }

  void release(Event* event) { unused_.push_back(event); }

  [[nodiscard]] bool has_passed(const Event* event) const { return event->period < period_; }

  /// Both events must have passed.
  static double seconds_between(const Event* from, const Event* to) {
    float milliseconds = 0;
    check(GPU(EventElapsedTime)(&milliseconds, from->handle.get(), to->handle.get()),
          "tell a time");
    return milliseconds / 1e3;
  }

  // An interval adds its time to a total, once the stream is idle.

  void begin_interval(double& total) {
    if (open_.total == &total) return;
    end_interval();
    open_ = {record(), nullptr, &total};
  }

  void end_interval() {
    if (open_.total == nullptr) return;
    open_.end = record();
    ended_.push_back(std::exchange(open_, {}));
  }

  /// Call it after each wait for the whole stream.
  void on_idle() {
    ++period_;
    for (const auto& [begin, end, total] : std::exchange(ended_, {})) {
      *total += seconds_between(begin, end);
      release(begin);
      release(end);
    }
  }

 private:
  struct Interval {
    Event *begin = nullptr, *end = nullptr;
    double* total = nullptr;
  };

  GPU(Stream_t) stream_;
  std::deque<Event> events_;
  std::vector<Event*> unused_;
  Index period_ = 0;
  Interval open_;
  std::vector<Interval> ended_;
};

}  // namespace weft::gpu
