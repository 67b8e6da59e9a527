// MPI as a communicator. It holds no kernels: a local backend does the work.
#include <weft/sdk/plugin.hpp>

#include <mpi.h>
#include <algorithm>
#include <vector>

#include "cores.hpp"
#include "library.hpp"
#include "messages.hpp"
#include "nccl.hpp"
#include "status.hpp"

namespace weft::mpi {
namespace {

class World final : public Communicator {
 public:
  World() : arrivals_(messages_.ranks()) {
    MPI_Comm machine = MPI_COMM_NULL;
    check(
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank(), MPI_INFO_NULL, &machine));
    check(MPI_Comm_rank(machine, &local_rank_));
    check(MPI_Comm_size(machine, &local_ranks_));
    cores_ = claim_cores(MPI_COMM_WORLD, machine);
    check(MPI_Comm_free(&machine));
    // If a GPU fails inside NCCL, the other ranks wait for their streams, and hear no notice.
    before_finalize([this] {
      messages_.wind_down(nccl_.is_in_use() ? std::optional(std::chrono::seconds(30))
                                            : std::nullopt);
    });
  }

  [[nodiscard]] int rank() const override { return messages_.rank(); }
  [[nodiscard]] int ranks() const override { return messages_.ranks(); }
  [[nodiscard]] int local_rank() const override { return local_rank_; }
  [[nodiscard]] int local_ranks() const override { return local_ranks_; }
  [[nodiscard]] int cores() const override { return cores_; }

  // Bruck's algorithm, in place. In each round a rank has the parts of `held` ranks from its own
  // on, and gets as many again from the rank after those. MPI's own call stops at 2 GB.
  void all_gather(std::byte* whole, std::span<const Index> starts) override {
    const auto parts = [&](int first, int count) {  // Two runs, since they may wrap round.
      const int end = std::min(first + count, ranks());
      return std::array{std::span(whole + starts[first], whole + starts[end]),
                        std::span(whole + starts[0], whole + starts[first + count - end])};
    };
    communicate([&] {
      for (int held = 1; held < ranks(); held *= 2) {
        const int count = std::min(held, ranks() - held);
        const int to = (rank() + ranks() - held) % ranks();
        const int from = (rank() + held) % ranks();
        for (const std::span run : parts(from, count)) messages_.receive(run, from);
        for (const std::span run : parts(rank(), count)) messages_.send(run, to);
        messages_.finish();
      }
    });
  }

  void exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                int from) override {
    communicate([&] {
      start_both(send, to, receive, from, false);
      messages_.finish();
    });
  }

  [[nodiscard]] bool takes_memory_of(weft_device device) const override {
    return is_aware_of(device);
  }

  void start_exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                      int from, weft_device device) override {
    communicate([&] {
      if (!is_aware_of(device)) throw Error("this MPI does not take the memory of that device");
      start_both(send, to, receive, from, device.type != WEFT_DEVICE_CPU);
      messages_.make_progress();
    });
  }

  void finish_exchanges() override {
    communicate([&] { messages_.finish(); });
  }

  void cancel_exchanges() noexcept override { messages_.cancel(); }

  // Two ranks swap their values, which takes half the time of MPI's reduction and broadcast. Both
  // get the same bits, since a + b is b + a. Unlike Communicator's default, this reuses its buffer
  // and adds with MPI's optimised loop.
  void all_reduce(std::span<float> values) override {
    if (ranks() != 2) return communicate([&] { messages_.all_reduce(values); });
    for (std::size_t at = 0; at < values.size(); at += received_.size()) {
      received_.resize(std::min(values.size() - at, Messages::piece_bytes / sizeof(float)));
      const std::span own = values.subspan(at, received_.size());
      exchange(std::as_bytes(own), 1 - rank(), std::as_writable_bytes(std::span(received_)),
               1 - rank());
      check(MPI_Reduce_local(received_.data(), own.data(), static_cast<int>(own.size()), MPI_FLOAT,
                             MPI_SUM));
    }
  }

  bool try_all_reduce_on_device(std::span<float> values, weft_device device,
                                void* stream) override {
    return nccl_.try_all_reduce(*this, values, device, stream);
  }

  void arrive() override {
    communicate([&] {
      messages_.announce_arrival();
      ++arrivals_[rank()];
      messages_.count_arrivals(arrivals_);  // Or messages would pile up at a rank that never asks.
    });
  }

  int ranks_ahead() override {
    communicate([&] { messages_.count_arrivals(arrivals_); });
    return static_cast<int>(
        std::ranges::count_if(arrivals_, [&](Index count) { return count > arrivals_[rank()]; }));
  }

  void fail(weft_status status, const char* message) noexcept override {
    messages_.fail(status, message);
    nccl_.note_failure();
  }

 private:
  /// Runs calls of MPI if they are allowed. If one throws, MPI lets go of the caller's memory.
  template <class Calls>
  void communicate(const Calls& calls) {
    if (const char* reason = reason_not_to_call()) throw Error(reason);
    if (messages_.is_broken())
      throw Error("the ranks can no longer work together, since one of them has failed");
    try {
      calls();
    } catch (...) {
      messages_.cancel();
      throw;
    }
  }

  void start_both(std::span<const std::byte> send, int to, std::span<std::byte> receive, int from,
                  bool is_on_device) {
    for (const int other : {to, from}) {
      if (other < nobody || other >= ranks()) throw Error(concat("there is no rank ", other));
    }
    if (from != nobody) messages_.receive(receive, from);
    if (to != nobody) messages_.send(send, to, is_on_device);
  }

  Messages messages_;
  int local_rank_ = 0, local_ranks_ = 1, cores_ = 1;
  std::vector<Index> arrivals_;  // Each rank's count, as far as this rank knows.
  std::vector<float> received_;
  Nccl nccl_;
};

}  // namespace
}  // namespace weft::mpi

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "mpi";
  plugin.summary = "processes under mpiexec, each on the best local backend, or as mpi+BACKEND";
  plugin.probe = [] { return std::vector{mpi::library_version()}; };
  plugin.connect = []() -> Communicator& {
    // For a lone process, MPI would start a daemon and change the environment.
    static SingleProcess alone;
    if (!mpi::is_part_of_job()) return alone;
    static auto* const world = [] {
      mpi::start_library();
      return new mpi::World;  // Never destroyed: MPI uses it until it has ended.
    }();
    return *world;
  };
}
