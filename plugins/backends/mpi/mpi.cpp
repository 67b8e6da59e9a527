// MPI as a communicator. It holds no kernels: a local backend does the work.
//
// While a call waits for the other ranks, it also listens for a notice that one of them has failed.
// It then throws that rank's error, so that all ranks end with the same message.
#include <weft/sdk/plugin.hpp>

#include <mpi.h>
#include <unistd.h>
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <utility>
#include <vector>

#include "cores.hpp"
#include "status.hpp"

namespace weft::mpi {
namespace {

bool has_mpi_started() {
  int started = 0;
  check(MPI_Initialized(&started));
  return started != 0;
}

/// Whether a launcher has started this process. Each tells MPI of the job through the environment.
bool has_launcher() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    for (const char* prefix :
         {"OMPI_COMM_WORLD_", "PMI", "SLURM_STEP", "MPIRUN_", "ALPS_", "PALS_"}) {
      if (std::string_view(*variable).starts_with(prefix)) return true;
    }
  }
  return false;
}

/// Starts MPI, unless the host program has. MPI cannot be started twice, so it ends only at exit.
void start_mpi() {
  if (has_mpi_started()) return;
  int provided = 0;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided));
  std::atexit([] { MPI_Finalize(); });
}

class World final : public Communicator {
 public:
  World() {
    start_mpi();
    check(MPI_Comm_dup(MPI_COMM_WORLD, &world_));
    check(MPI_Comm_set_errhandler(world_, MPI_ERRORS_RETURN));
    check(MPI_Comm_rank(world_, &rank_));
    check(MPI_Comm_size(world_, &ranks_));
    arrivals_.resize(ranks_);
    MPI_Comm machine = MPI_COMM_NULL;
    check(MPI_Comm_split_type(world_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine));
    check(MPI_Comm_rank(machine, &local_rank_));
    check(MPI_Comm_size(machine, &local_ranks_));
    cores_ = claim_cores(machine);
    check(MPI_Comm_free(&machine));
    check(MPI_Irecv(&notice_, sizeof notice_, MPI_BYTE, MPI_ANY_SOURCE, notice_tag, world_,
                    &listening_));
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int ranks() const override { return ranks_; }
  [[nodiscard]] int local_rank() const override { return local_rank_; }
  [[nodiscard]] int local_ranks() const override { return local_ranks_; }
  [[nodiscard]] int cores() const override { return cores_; }

  void all_gather(std::byte* whole, std::span<const Index> starts) override {
    refuse_if_broken();
    if (starts.back() > std::numeric_limits<int>::max()) throw Error("MPI cannot gather over 2 GB");
    offsets_.assign(starts.begin(), starts.end());
    counts_.resize(ranks_);
    for (int rank = 0; rank < ranks_; ++rank) counts_[rank] = offsets_[rank + 1] - offsets_[rank];
    outgoing_.assign(whole + starts[rank_], whole + starts[rank_ + 1]);
    incoming_.resize(starts.back());
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Iallgatherv(outgoing_.data(), counts_[rank_], MPI_BYTE, incoming_.data(),
                          counts_.data(), offsets_.data(), MPI_BYTE, world_, &request));
    await(request);
    std::copy(incoming_.begin() + starts[0], incoming_.end(), whole + starts[0]);
  }

  void exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                int from) override {
    refuse_if_broken();
    if (to == nobody) send = {};
    if (from == nobody) receive = {};
    constexpr std::size_t piece =
        4 << 20;  // Keeps the staging buffers in cache, and counts in an int.
    while (!send.empty() || !receive.empty()) {
      outgoing_.assign(send.begin(), send.begin() + std::min(send.size(), piece));
      incoming_.resize(std::min(receive.size(), piece));
      MPI_Request receiving = MPI_REQUEST_NULL;
      MPI_Request sending = MPI_REQUEST_NULL;
      check(MPI_Irecv(incoming_.data(), static_cast<int>(incoming_.size()), MPI_BYTE,
                      incoming_.empty() ? MPI_PROC_NULL : from, data_tag, world_, &receiving));
      check(MPI_Isend(outgoing_.data(), static_cast<int>(outgoing_.size()), MPI_BYTE,
                      outgoing_.empty() ? MPI_PROC_NULL : to, data_tag, world_, &sending));
      await(receiving);
      await(sending);
      std::ranges::copy(incoming_, receive.begin());
      send = send.subspan(outgoing_.size());
      receive = receive.subspan(incoming_.size());
    }
  }

  // Sends an empty message to each rank, so that no rank has to serve a counter while it computes.
  void arrive() override {
    refuse_if_broken();
    for (int rank = 0; rank < ranks_; ++rank) {
      if (rank != rank_) check(MPI_Send(nullptr, 0, MPI_BYTE, rank, arrival_tag, world_));
    }
    ++arrivals_[rank_];
    count_arrivals();  // Or messages would pile up at a rank that never asks.
  }

  int ranks_ahead() override {
    count_arrivals();
    return static_cast<int>(
        std::ranges::count_if(arrivals_, [&](Index count) { return count > arrivals_[rank_]; }));
  }

  void fail(weft_status status, const char* message) noexcept override {
    if (std::exchange(broken_, true)) return;  // The others have been told.
    own_notice_.status = status;
    std::snprintf(own_notice_.error.message, sizeof own_notice_.error.message, "%s", message);
    for (int rank = 0; rank < ranks_; ++rank) {
      // The notice is short enough to be sent at once, even if that rank never listens again.
      if (rank != rank_)
        MPI_Send(&own_notice_, sizeof own_notice_, MPI_BYTE, rank, notice_tag, world_);
    }
  }

 private:
  static constexpr int data_tag = 0;
  static constexpr int notice_tag = 1;
  static constexpr int arrival_tag = 2;

  struct Notice {
    weft_status status;
    weft_error error;
  };

  void refuse_if_broken() const {
    if (broken_) throw Error("the ranks can no longer work together, since one of them has failed");
  }

  void count_arrivals() {
    // A probe that finds nothing may still receive messages, which only the next probe reports.
    for (int misses = 0; misses < 2;) {
      int found = 0;
      MPI_Status envelope{};
      check(MPI_Iprobe(MPI_ANY_SOURCE, arrival_tag, world_, &found, &envelope));
      misses = found != 0 ? 0 : misses + 1;
      if (found == 0) continue;
      check(MPI_Recv(nullptr, 0, MPI_BYTE, envelope.MPI_SOURCE, arrival_tag, world_,
                     MPI_STATUS_IGNORE));
      ++arrivals_[envelope.MPI_SOURCE];
    }
  }

  void await(MPI_Request request) {
    std::array requests{request, listening_};
    int finished = 0;
    MPI_Status envelope{};
    check(MPI_Waitany(2, requests.data(), &finished, &envelope));
    if (finished == 0) return;
    broken_ = true;
    const std::string message =
        concat("rank ", envelope.MPI_SOURCE, ": ", abi::message_of(notice_.error));
    if (notice_.status == WEFT_BAD_INPUT) throw InputError(message);
    throw Error(message);
  }

  MPI_Comm world_ = MPI_COMM_NULL;
  int rank_ = 0, ranks_ = 1, local_rank_ = 0, local_ranks_ = 1, cores_ = 1;
  MPI_Request listening_ = MPI_REQUEST_NULL;
  Notice notice_{}, own_notice_{};
  bool broken_ = false;
  std::vector<Index> arrivals_;  // Each rank's count, as far as this rank knows.

  // MPI works on these buffers and not on the caller's. A transfer that a notice of failure cuts
  // short is still under way when the caller frees its memory.
  std::vector<std::byte> outgoing_, incoming_;
  std::vector<int> offsets_, counts_;
};

std::string library_version() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  check(MPI_Get_library_version(text.data(), &length));
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace
}  // namespace weft::mpi

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "mpi";
  plugin.summary = "processes under mpiexec, each on the best local backend, or as mpi+BACKEND";
  plugin.probe = [] { return std::vector{mpi::library_version()}; };
  plugin.connect = []() -> Communicator& {
    // For a lone process, MPI would start a daemon and change the environment.
    static SingleProcess alone;
    if (!mpi::has_mpi_started() && !mpi::has_launcher()) return alone;
    static auto* const world = new mpi::World;  // Never destroyed: MPI uses it until it has ended.
    return *world;
  };
}
