#include "messages.hpp"

#include <algorithm>
#include <cstdio>
#include <thread>
#include <utility>

#include "library.hpp"
#include "status.hpp"

namespace weft::mpi {
namespace {

constexpr int data_tag = 0;
constexpr int notice_tag = 1;
constexpr int arrival_tag = 2;

template <class T, class Visitor>
void for_each_piece(std::span<T> all, const Visitor& visit) {
  constexpr std::size_t most = Messages::piece_bytes / sizeof(T);
  for (std::size_t at = 0; at < all.size(); at += most)
    visit(all.subspan(at, std::min(most, all.size() - at)));
}

/// Ends a receive. Returns the rank whose message it had already matched, if any.
std::optional<int> withdraw(MPI_Request& request) noexcept {
  MPI_Status status{};
  int was_cancelled = 0;
  MPI_Cancel(&request);
  MPI_Wait(&request, &status);
  MPI_Test_cancelled(&status, &was_cancelled);
  return was_cancelled != 0 ? std::nullopt : std::optional(status.MPI_SOURCE);
}

}  // namespace

/// What one rank tells another in wind_down().
struct Messages::Tally {
  Index messages, sums_started, last_sum_size;
  Index sends_from_device;  // Those that are unfinished.
};

Messages::Messages() {
  check(MPI_Comm_dup(MPI_COMM_WORLD, &world_));
  check(MPI_Comm_set_errhandler(world_, MPI_ERRORS_RETURN));
  check(MPI_Comm_dup(world_, &summing_));
  check(MPI_Comm_rank(world_, &rank_));
  check(MPI_Comm_size(world_, &ranks_));
  sent_.resize(ranks_);
  received_.resize(ranks_);
  pieces_sent_.resize(ranks_);
  pieces_awaited_.resize(ranks_);
  sends_.fill(MPI_REQUEST_NULL);
  listen();
}

void Messages::listen() {
  check(MPI_Irecv(&notice_, sizeof notice_, MPI_BYTE, MPI_ANY_SOURCE, notice_tag, world_,
                  &listening_));
}

void Messages::send(std::span<const std::byte> bytes, int to, bool is_on_device) {
  for_each_piece(bytes, [&](auto piece) { queued_.push_back({piece, to, is_on_device}); });
  send_queued_pieces();
}

void Messages::send_queued_pieces() {
  for (int slot = 0; slot < window && !queued_.empty(); ++slot) {
    if (sends_[slot] != MPI_REQUEST_NULL) continue;
    const Piece& piece = queued_.front();
    std::vector<std::byte>& copy = copies_[slot];
    copy.assign(piece.bytes.begin(), piece.is_on_device ? piece.bytes.begin() : piece.bytes.end());
    check(MPI_Isend(piece.is_on_device ? piece.bytes.data() : copy.data(),
                    static_cast<int>(piece.bytes.size()), MPI_BYTE, piece.to, data_tag, world_,
                    &sends_[slot]));
    ++sent_[piece.to];
    ++pieces_sent_[piece.to];
    queued_.pop_front();
  }
}

void Messages::receive(std::span<std::byte> bytes, int from) {
  for_each_piece(bytes, [&](std::span<std::byte> piece) {
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Irecv(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, from, data_tag, world_,
                    &request));
    receives_.push_back({request, from});
    ++received_[from];
    ++pieces_awaited_[from];
  });
}

void Messages::make_progress() {
  int has_notice = 0;
  check(MPI_Request_get_status(listening_, &has_notice, MPI_STATUS_IGNORE));
}

void Messages::finish() {
  for (; !receives_.empty(); receives_.pop_front()) {
    while (!wait_for_any(receives_.front().request)) send_queued_pieces();
  }
  const auto is_pending = [](MPI_Request send) { return send != MPI_REQUEST_NULL; };
  for (MPI_Request none = MPI_REQUEST_NULL; std::ranges::any_of(sends_, is_pending);) {
    wait_for_any(none);
    send_queued_pieces();
  }
}

/// Waits for `awaited` or for a send, and returns whether it was `awaited`. The notice comes last,
/// so that a call which can be completed is completed.
bool Messages::wait_for_any(MPI_Request& awaited) {
  require_senders();
  std::array<MPI_Request, window + 2> requests{};
  std::ranges::copy(sends_, requests.begin());
  requests[window] = awaited;
  requests[window + 1] = listening_;
  int finished = 0;
  MPI_Status envelope{};
  const int status = MPI_Waitany(window + 2, requests.data(), &finished, &envelope);
  std::copy_n(requests.begin(), window, sends_.begin());
  awaited = requests[window];
  listening_ = requests[window + 1];
  check(status);
  if (finished <= window) return finished == window;

  ++received_[envelope.MPI_SOURCE];
  if (notice_.status == WEFT_OK) {
    ended_.emplace_back(envelope.MPI_SOURCE, notice_.total);
    listen();
    return false;
  }
  others_know_ = true;
  const std::string message =
      concat("rank ", envelope.MPI_SOURCE, ": ", abi::message_of(notice_.error));
  if (notice_.status == WEFT_BAD_INPUT) throw InputError(message);
  throw Error(message);
}

void Messages::require_senders() const {
  for (const auto& [rank, total] : ended_) {
    if (pieces_awaited_[rank] > total.pieces || sums_started_ > total.sums)
      throw Error(concat("rank ", rank, " has ended, and every rank must make this call"));
  }
}

void Messages::cancel() noexcept {
  is_broken_ = true;
  queued_.clear();
  for (; !receives_.empty(); receives_.pop_front()) {
    auto& [request, from] = receives_.front();
    if (request != MPI_REQUEST_NULL && !withdraw(request)) --received_[from];
  }
}

void Messages::all_reduce(std::span<float> values) {
  for_each_piece(values, [&](std::span<float> piece) {
    addends_.assign(piece.begin(), piece.end());
    start_sum();
    while (!wait_for_any(sum_)) {
    }
    std::ranges::copy(addends_, piece.begin());
  });
}

void Messages::start_sum() {
  check(MPI_Iallreduce(MPI_IN_PLACE, addends_.data(), static_cast<int>(addends_.size()), MPI_FLOAT,
                       MPI_SUM, summing_, &sum_));
  ++sums_started_;
}

/// The bytes must not change afterwards.
void Messages::send_to_all(const void* bytes, int count, int tag) {
  for (int to = 0; to < ranks_; ++to) send_and_forget(bytes, count, to, tag);
}

void Messages::send_and_forget(const void* bytes, int count, int to, int tag) {
  if (to == rank_) return;
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Isend(bytes, count, MPI_BYTE, to, tag, world_, &request));
  check(MPI_Request_free(&request));
  ++sent_[to];
}

// An empty message to each rank, so that no rank has to serve a counter while it computes.
void Messages::announce_arrival() { send_to_all(nullptr, 0, arrival_tag); }

void Messages::count_arrivals(std::span<Index> counts) {
  // A probe that finds nothing may still receive messages, which only the next probe reports.
  for (int misses = 0; misses < 2;) {
    int found = 0;
    MPI_Status envelope{};
    check(MPI_Iprobe(MPI_ANY_SOURCE, arrival_tag, world_, &found, &envelope));
    misses = found != 0 ? 0 : misses + 1;
    if (found == 0) continue;
    const int from = envelope.MPI_SOURCE;
    check(MPI_Recv(nullptr, 0, MPI_BYTE, from, arrival_tag, world_, MPI_STATUS_IGNORE));
    ++received_[from];
    ++counts[from];
  }
}

void Messages::fail(weft_status status, const char* message) noexcept {
  is_broken_ = true;
  if (own_notice_.status != WEFT_OK) return;
  own_notice_.status = status == WEFT_BAD_INPUT ? WEFT_BAD_INPUT : WEFT_FAILED;
  std::snprintf(own_notice_.error.message, sizeof own_notice_.error.message, "%s", message);
  weft_error ignored;  // If MPI itself has failed, the others cannot be told.
  if (reason_not_to_call() == nullptr) abi::guard(&ignored, [&] { send_notice(); });
}

void Messages::send_notice() {
  if (!std::exchange(others_know_, true)) send_to_all(&own_notice_, sizeof own_notice_, notice_tag);
}

void Messages::say_goodbye() {
  goodbyes_.resize(ranks_);
  for (int to = 0; to < ranks_; ++to) {
    goodbyes_[to].total = {pieces_sent_[to], sums_started_};
    send_and_forget(&goodbyes_[to], offsetof(Notice, error), to, notice_tag);
  }
}

void Messages::wind_down(std::optional<std::chrono::seconds> patience) {
  if (own_notice_.status != WEFT_OK) send_notice();
  if (!others_know_) say_goodbye();
  cancel();
  if (listening_ != MPI_REQUEST_NULL) {
    if (const std::optional from = withdraw(listening_)) ++received_[*from];
  }
  const std::vector<Tally> tallies = swap_tallies(patience);

  // No rank finishes a sum before all have started it, so this rank is at most one behind.
  const Tally leader = std::ranges::max(tallies, {}, &Tally::sums_started);
  if (leader.sums_started > sums_started_) {
    check(MPI_Wait(&sum_, MPI_STATUS_IGNORE));
    addends_.resize(leader.last_sum_size);
    start_sum();
  }
  check(MPI_Wait(&sum_, MPI_STATUS_IGNORE));

  // The memory of an unfinished send from a device has been freed, so nobody may receive it.
  if (std::ranges::any_of(tallies, &Tally::sends_from_device)) {
    for (MPI_Request& send : sends_) {
      if (send != MPI_REQUEST_NULL) check(MPI_Request_free(&send));
    }
    return;
  }
  for (int from = 0; from < ranks_; ++from) {
    while (received_[from] < tallies[from].messages) discard_next(from);
  }
  check(MPI_Waitall(window, sends_.data(), MPI_STATUSES_IGNORE));
  check(MPI_Comm_free(&summing_));
  check(MPI_Comm_free(&world_));
}

// It sleeps as it waits, since rank 0 may still be writing files, and may want the cores for that.
std::vector<Messages::Tally> Messages::swap_tallies(std::optional<std::chrono::seconds> patience) {
  Index from_device = 0;
  for (int slot = 0; slot < window; ++slot)
    from_device += sends_[slot] != MPI_REQUEST_NULL && copies_[slot].empty() ? 1 : 0;
  std::vector<Tally> told;
  told.reserve(ranks_);
  for (const Index messages : sent_)
    told.push_back({messages, sums_started_, std::ssize(addends_), from_device});
  std::vector<Tally> heard(ranks_);
  MPI_Request request = MPI_REQUEST_NULL;
  check(MPI_Ialltoall(told.data(), sizeof(Tally), MPI_BYTE, heard.data(), sizeof(Tally), MPI_BYTE,
                      world_, &request));
  const auto start = std::chrono::steady_clock::now();
  for (int is_done = 0;; std::this_thread::sleep_for(std::chrono::microseconds(100))) {
    check(MPI_Test(&request, &is_done, MPI_STATUS_IGNORE));
    if (is_done != 0) return heard;
    if (own_notice_.status != WEFT_OK && patience &&
        std::chrono::steady_clock::now() - start > *patience) {
      std::fprintf(stderr, "weft: rank %d: %s\n", rank_, own_notice_.error.message);
      MPI_Abort(world_, own_notice_.status);
    }
  }
}

void Messages::discard_next(int from) {
  MPI_Status envelope{};
  int count = 0;
  check(MPI_Probe(from, MPI_ANY_TAG, world_, &envelope));
  check(MPI_Get_count(&envelope, MPI_BYTE, &count));
  std::vector<std::byte> bytes(count);
  check(MPI_Recv(bytes.data(), count, MPI_BYTE, from, envelope.MPI_TAG, world_, MPI_STATUS_IGNORE));
  ++received_[from];
}

}  // namespace weft::mpi
