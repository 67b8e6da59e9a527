// All traffic among the ranks, in a form that can be ended cleanly whenever one of them fails.
//
// While a call waits, it also listens for a notice that another rank has failed. It then throws
// that rank's error, so that all ranks end with the same message, and the caller frees its memory.
// A rank that ends without a failure says what it has sent, so that a call which needs more throws.
// A receive can be cancelled before that, so it writes straight to the caller's memory. A send or a
// collective cannot, so it works on a copy, and wind_down() completes it.
#pragma once

#include <weft/abi.h>
#include <weft/tensor.hpp>

#include <mpi.h>
#include <array>
#include <chrono>
#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace weft::mpi {

class Messages {
 public:
  /// Longer messages and sums go in pieces, since MPI counts in an int, and to keep copies small.
  static constexpr std::size_t piece_bytes = 1 << 20;

  /// Every rank creates one, which must live until MPI has ended.
  Messages();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int ranks() const { return ranks_; }
  [[nodiscard]] bool is_broken() const { return is_broken_; }

  /// These two only start a message. With no bytes, there is none. Device memory is not copied.
  void send(std::span<const std::byte> bytes, int to, bool is_on_device = false);
  void receive(std::span<std::byte> bytes, int from);

  /// Lets MPI move the messages on, which most libraries do only inside a call.
  void make_progress();

  /// Waits for all messages that have started.
  void finish();

  /// Lets go of the caller's memory. Only fail() and wind_down() may follow.
  void cancel() noexcept;

  /// MPI's all-reduce, which the standard requires to give every rank the same result.
  void all_reduce(std::span<float> values);

  /// Tells every other rank of an arrival, without waiting.
  void announce_arrival();

  /// Adds to each rank's count the arrivals that it has announced since the last call.
  void count_arrivals(std::span<Index> counts);

  /// Tells the other ranks: now if this thread may call MPI, and else in wind_down().
  void fail(weft_status status, const char* message) noexcept;

  /// Leaves no request pending and no message unreceived, as MPI_Finalize requires. Every rank
  /// calls it. A rank that has failed ends the job by force if the others take longer than
  /// `patience`.
  void wind_down(std::optional<std::chrono::seconds> patience);

 private:
  /// What a rank has sent to another in all: pieces of data, and its parts of sums.
  struct Total {
    Index pieces, sums;
  };
  /// With the status WEFT_OK, the sender has ended after sending `total`.
  struct Notice {
    weft_status status;
    Total total;
    weft_error error;
  };
  struct Piece {
    std::span<const std::byte> bytes;
    int to;
    bool is_on_device;
  };
  struct Receive {
    MPI_Request request;
    int from;
  };
  struct Tally;

  static constexpr int window = 8;  // The most pieces that are being sent at once.

  void send_queued_pieces();
  void send_to_all(const void* bytes, int count, int tag);
  void send_and_forget(const void* bytes, int count, int to, int tag);
  void send_notice();
  void say_goodbye();
  void listen();
  void require_senders() const;
  void start_sum();
  bool wait_for_any(MPI_Request& awaited);
  [[nodiscard]] std::vector<Tally> swap_tallies(std::optional<std::chrono::seconds> patience);
  void discard_next(int from);

  // Sums have a communicator of their own, since one may be unfinished when wind_down() starts.
  MPI_Comm world_ = MPI_COMM_NULL, summing_ = MPI_COMM_NULL;
  int rank_ = 0, ranks_ = 1;
  std::vector<Index> sent_, received_;  // The number of messages to and from each rank.
  std::vector<Index> pieces_sent_, pieces_awaited_;  // Those of them that are data.
  std::vector<Notice> goodbyes_;                     // To each rank.
  std::vector<std::pair<int, Total>> ended_;         // The ranks that have said goodbye.

  std::deque<Piece> queued_;
  std::array<MPI_Request, window> sends_{};
  std::array<std::vector<std::byte>, window> copies_;  // Empty for a send from a device.
  std::deque<Receive> receives_;

  MPI_Request sum_ = MPI_REQUEST_NULL;
  std::vector<float> addends_;
  Index sums_started_ = 0;

  MPI_Request listening_ = MPI_REQUEST_NULL;
  Notice notice_{}, own_notice_{};
  bool is_broken_ = false;
  bool others_know_ = false;  // Of a failure: a notice has come, or has been sent.
};

}  // namespace weft::mpi
