// The pinned memory that transfers pass through. A copy from ordinary memory would hold up the host
// until the device has reached it, and runs at the speed of one core.
#pragma once

#include <weft/sdk/range.hpp>
#include <weft/sdk/team.hpp>

#include <array>
#include <cstring>
#include <span>

#include "handles.cuh"

namespace weft::gpu {

/// One core copies about 9 GB in a second, and PCIe carries up to 55.
inline void copy_on_team(Team& team, void* to, const void* from, Index bytes) {
  constexpr Index worth_threads = 2 << 20, bytes_per_task = 256 << 10;
  const Index tasks = bytes < worth_threads ? 1 : bytes / bytes_per_task;
  team.run(tasks, [&](Index task) {
    const Interval part = Interval{0, bytes}.part(task, tasks);
    std::memcpy(static_cast<std::byte*>(to) + part.begin,
                static_cast<const std::byte*>(from) + part.begin, part.size());
  });
}

/// Two buffers. The host fills or empties one while the device works on the other.
class Staging {
 public:
  static constexpr Index buffer_bytes = 16 << 20;

  explicit Staging(GPU(Stream_t) stream) : stream_(stream) { buffers_[0].allocate(); }

  /// The bytes that are left in the current buffer.
  [[nodiscard]] Index room() const { return buffer_bytes - used_; }

  /// The next `bytes` of the current buffer, or as many as it has room for.
  std::span<std::byte> take(Index bytes) {
    const std::span piece(buffers_[current_].memory.get() + used_, lesser(bytes, room()));
    used_ = round_up(used_ + std::ssize(piece), 256);
    return piece;
  }

  /// Goes on to the other buffer. Every copy of the current one must be on the stream by now.
  /// Returns whether it had to wait for the other buffer's copies.
  bool swap() {
    Buffer& full = buffers_[current_];
    check(GPU(EventRecord)(full.last_copy.get(), stream_), "record an event");
    full.is_busy = true;
    current_ = 1 - current_;
    used_ = 0;
    Buffer& next = buffers_[current_];
    if (!next.memory) next.allocate();
    if (!std::exchange(next.is_busy, false)) return false;
    check(GPU(EventSynchronize)(next.last_copy.get()), "finish its work");
    return true;
  }

  /// Makes both buffers free, for when the stream is idle, or the device alone writes them next.
  void reset() {
    used_ = 0;
    for (Buffer& buffer : buffers_) buffer.is_busy = false;
  }

 private:
  struct Buffer {
    void allocate() {
      last_copy = make_event(GPU(EventDisableTiming));
      memory = make_pinned_block(buffer_bytes);
    }

    PinnedBlock memory;
    OwnedEvent last_copy;
    bool is_busy = false;
  };

  GPU(Stream_t) stream_;
  std::array<Buffer, 2> buffers_;
  int current_ = 0;
  Index used_ = 0;
};

}  // namespace weft::gpu
