// The ranks of one job, and its form in the C interface.
#pragma once

#include <weft/abi.h>
#include <weft/extensions/communicator.h>
#include <weft/error.hpp>
#include <weft/tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace weft {

/// Ranks make matching calls in the same order, on host memory unless a call names a device.
/// <weft/extensions/communicator.h> has the rules for the calls that do.
class Communicator {
 public:
  static constexpr int nobody = -1;

  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int ranks() const = 0;

  /// Among the ranks on this machine.
  [[nodiscard]] virtual int local_rank() const { return 0; }
  [[nodiscard]] virtual int local_ranks() const { return 1; }

  /// This rank's share of the machine's cores; 0 for all.
  [[nodiscard]] virtual int cores() const { return 0; }

  /// Rank r has filled bytes [starts[r], starts[r + 1]) of `whole`; afterwards all have them all.
  virtual void all_gather(std::byte* whole, std::span<const Index> starts) = 0;

  /// Sends to one rank while receiving from another. Either may be `nobody`.
  virtual void exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                        int from) = 0;

  /// Whether start_exchange() takes memory of that device.
  [[nodiscard]] virtual bool takes_memory_of(weft_device device) const {
    return device.type == WEFT_DEVICE_CPU;
  }

  /// As exchange(), but it may go on until finish_exchanges(). Several may be under way at once.
  virtual void start_exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                              int from, weft_device /*device*/) {
    exchange(send, to, receive, from);
  }
  virtual void finish_exchanges() {}

  /// In the place of finish_exchanges(), on a rank that is about to fail.
  virtual void cancel_exchanges() noexcept {}

  /// Replaces each value by its sum over the ranks. Every rank gets the same bits.
  virtual void all_reduce(std::span<float> values);

  /// Queues the same on a device's stream, or does nothing and returns false on every rank.
  virtual bool try_all_reduce_on_device(std::span<float> /*values*/, weft_device /*device*/,
                                        void* /*stream*/) {
    return false;
  }

  /// Adds one to this rank's count of arrivals, and tells the other ranks without waiting.
  virtual void arrive() {}

  /// The number of ranks that are known to have called arrive() more often than this rank. A rank
  /// may call it at any time, without the others.
  virtual int ranks_ahead() { return 0; }

  /// Called by the host of a rank that cannot go on. The other ranks get the error from their
  /// current or next call. The communicator cannot be used afterwards.
  virtual void fail(weft_status /*status*/, const char* /*message*/) noexcept {}
};

/// Every rank's value, in the order of the ranks.
template <class T>
std::vector<T> all_gather(Communicator& communicator, const T& own) {
  std::vector<T> all(communicator.ranks(), own);
  std::vector<Index> starts(communicator.ranks() + 1);
  for (std::size_t rank = 0; rank < starts.size(); ++rank) starts[rank] = rank * sizeof own;
  communicator.all_gather(reinterpret_cast<std::byte*>(all.data()), starts);
  return all;
}

/// Replaces each value of any type by its sum over the ranks, in a ring: each rank adds up one
/// part, and then sends it to all. A rank sends twice the values' size, however many ranks there
/// are.
template <class T>
void all_reduce(Communicator& ranks, std::span<T> values) {
  const int count = ranks.ranks();
  const auto rank_behind = [&](int steps) { return (ranks.rank() + count - steps) % count; };
  std::vector<T> received;
  const auto send_and_add = [&](std::span<T> sent, std::span<T> sums) {
    received.resize(sums.size());
    ranks.exchange(std::as_bytes(sent), rank_behind(-1),
                   std::as_writable_bytes(std::span(received)), rank_behind(1));
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += received[i];
  };
  if (count == 2) send_and_add(values, values);  // In one message, since a + b is b + a.
  if (count <= 2) return;

  std::vector<Index> starts(count + 1);
  for (int rank = 0; rank <= count; ++rank) starts[rank] = std::ssize(values) * rank / count;
  const auto part = [&](int steps) {
    const int rank = rank_behind(steps);
    return values.subspan(starts[rank], starts[rank + 1] - starts[rank]);
  };
  for (int turn = 1; turn < count; ++turn) send_and_add(part(turn), part(turn + 1));
  for (Index& start : starts) start *= sizeof(T);
  ranks.all_gather(reinterpret_cast<std::byte*>(values.data()), starts);
}

/// Gives every rank the bytes of rank 0.
void broadcast(Communicator& communicator, std::span<std::byte> bytes);

/// A job of one process.
class SingleProcess : public Communicator {
 public:
  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int ranks() const override { return 1; }
  void all_gather(std::byte* /*whole*/, std::span<const Index> /*starts*/) override {}
  void exchange(std::span<const std::byte> /*send*/, int to, std::span<std::byte> /*receive*/,
                int from) override {
    if (to != nobody || from != nobody) throw Error("a single process has no neighbours");
  }
};

namespace abi {

weft_communicator to_c(Communicator& communicator);

/// A communicator that lives on the other side of the C interface. Where that lacks an extension,
/// the defaults of Communicator take its place.
class RemoteCommunicator final : public Communicator {
 public:
  explicit RemoteCommunicator(const weft_communicator& raw);

  [[nodiscard]] int rank() const override { return raw_.rank; }
  [[nodiscard]] int ranks() const override { return raw_.ranks; }
  [[nodiscard]] int local_rank() const override { return raw_.local_rank; }
  [[nodiscard]] int local_ranks() const override { return raw_.local_ranks; }
  [[nodiscard]] int cores() const override { return raw_.cores; }

  void all_gather(std::byte* whole, std::span<const Index> starts) override;

  void exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                int from) override;

  [[nodiscard]] bool takes_memory_of(weft_device device) const override;
  void start_exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                      int from, weft_device device) override;
  void finish_exchanges() override;
  void cancel_exchanges() noexcept override;

  void all_reduce(std::span<float> values) override;
  bool try_all_reduce_on_device(std::span<float> values, weft_device device, void* stream) override;

  void arrive() override;

  int ranks_ahead() override;

  void fail(weft_status status, const char* message) noexcept override;

 private:
  const weft_communicator& raw_;
  const weft_exchange* exchange_;
  const weft_all_reduce* all_reduce_;
};

}  // namespace abi
}  // namespace weft
