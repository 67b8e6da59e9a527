// Messages between ranks in an executor's memory, which travel while the executor works.
#pragma once

#include <weft/communicator.hpp>
#include <weft/sdk/queueing.hpp>

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace weft {

/// `Ex` is an executor or a Memory. The communicator gets the executor's own memory if it takes
/// that, and else copies in host memory. Make no other call on the communicator before finish().
template <class Ex>
class Exchange {
 public:
  Exchange(Ex& ex, Communicator& ranks) : ex_(ex), ranks_(ranks) {}
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() {
    if (is_under_way_) ranks_.cancel_exchanges();
  }

  /// Sends to one rank while receiving from another, after the work that the executor has queued.
  /// Either may be Communicator::nobody. Until finish(), nothing may write `send` or use `receive`.
  void start(std::span<const std::byte> send, int to, std::span<std::byte> receive, int from) {
    if (to == Communicator::nobody && from == Communicator::nobody) return;
    is_under_way_ = true;
    const weft_device device = device_of(ex_);
    if (ranks_.takes_memory_of(device)) {
      if (device.type != WEFT_DEVICE_CPU) wait_for_queue(send.empty() ? receive : send);
      ranks_.start_exchange(send, to, receive, from, device);
      return;
    }
    Staged& staged = staged_.emplace_back(Staged{std::vector<std::byte>(send.size()),
                                                 std::vector<std::byte>(receive.size()), receive});
    if (!send.empty()) ex_.download(staged.outgoing.data(), send.data(), std::ssize(send));
    ranks_.start_exchange(staged.outgoing, to, staged.incoming, from, {WEFT_DEVICE_CPU, 0});
  }

  [[nodiscard]] bool is_under_way() const { return is_under_way_; }

  /// Afterwards, the executor sees all that was received.
  void finish() {
    if (!std::exchange(is_under_way_, false)) return;
    ranks_.finish_exchanges();
    for (const Staged& staged : std::exchange(staged_, {})) {
      if (!staged.place.empty())
        ex_.upload(staged.place.data(), staged.incoming.data(), std::ssize(staged.place));
    }
  }

 private:
  struct Staged {
    std::vector<std::byte> outgoing, incoming;
    std::span<std::byte> place;  // Of `incoming`, in the executor's memory.
  };

  /// A communicator knows nothing of the executor's queue. For an executor without wait(), this
  /// downloads a byte, since a download must wait for the queued work.
  void wait_for_queue([[maybe_unused]] std::span<const std::byte> memory) {
    if constexpr (requires { ex_.wait(); }) {
      ex_.wait();
    } else if (std::byte first{}; !memory.empty()) {
      ex_.download(&first, memory.data(), 1);
    }
  }

  Ex& ex_;
  Communicator& ranks_;
  bool is_under_way_ = false;
  std::vector<Staged> staged_;
};

}  // namespace weft
