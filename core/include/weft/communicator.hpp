// The ranks of one job, and its form in the C interface.
#pragma once

#include <weft/abi.h>
#include <weft/error.hpp>
#include <weft/tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace weft {

/// Ranks make matching calls in the same order, on host memory.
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

/// A communicator that lives on the other side of the C interface.
class RemoteCommunicator final : public Communicator {
 public:
  explicit RemoteCommunicator(const weft_communicator& raw) : raw_(raw) {}

  [[nodiscard]] int rank() const override { return raw_.rank; }
  [[nodiscard]] int ranks() const override { return raw_.ranks; }
  [[nodiscard]] int local_rank() const override { return raw_.local_rank; }
  [[nodiscard]] int local_ranks() const override { return raw_.local_ranks; }
  [[nodiscard]] int cores() const override { return raw_.cores; }

  void all_gather(std::byte* whole, std::span<const Index> starts) override;

  void exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                int from) override;

  void arrive() override;

  int ranks_ahead() override;

  void fail(weft_status status, const char* message) noexcept override;

 private:
  const weft_communicator& raw_;
};

}  // namespace abi
}  // namespace weft
