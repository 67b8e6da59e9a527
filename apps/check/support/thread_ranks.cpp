#include "check/support/thread_ranks.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <queue>
#include <set>
#include <thread>
#include <utility>
#include <vector>

namespace weft::test {
namespace {

class PostOffice {
 public:
  explicit PostOffice(int ranks) : running_(ranks) {}

  void send(int from, int to, std::span<const std::byte> bytes) {
    const std::scoped_lock lock(mutex_);
    boxes_[{from, to}].emplace(bytes.begin(), bytes.end());
    changed_.notify_all();
  }

  void receive(int from, int to, std::span<std::byte> bytes) {
    std::unique_lock lock(mutex_);
    auto& box = boxes_[{from, to}];
    awaited_.insert(&box);
    changed_.wait(lock, [&] { return !box.empty() || is_deadlocked(); });
    awaited_.erase(&box);
    if (box.empty())
      throw Error(concat("rank ", to, " waits for a message that rank ", from, " never sends"));
    if (box.front().size() != bytes.size()) {
      throw Error(concat("rank ", to, " expects ", bytes.size(), " bytes from rank ", from,
                         ", which sends ", box.front().size(), "; their calls do not match"));
    }
    std::ranges::copy(box.front(), bytes.begin());
    box.pop();
  }

  /// A rank calls it when it has ended, with what it has thrown.
  void leave(const std::exception_ptr& failure) {
    const std::scoped_lock lock(mutex_);
    if (!first_failure_) first_failure_ = failure;
    --running_;
    changed_.notify_all();
  }

  [[nodiscard]] const std::exception_ptr& first_failure() const { return first_failure_; }

 private:
  using Box = std::queue<std::vector<std::byte>>;

  [[nodiscard]] bool is_deadlocked() const {
    return std::ssize(awaited_) == running_ && std::ranges::all_of(awaited_, &Box::empty);
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::pair<int, int>, Box> boxes_;
  std::set<const Box*> awaited_;
  int running_;
  std::exception_ptr first_failure_;
};

class ThreadRank final : public Communicator {
 public:
  ThreadRank(PostOffice& post, int rank, int ranks) : post_(post), rank_(rank), ranks_(ranks) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int ranks() const override { return ranks_; }

  void all_gather(std::byte* whole, std::span<const Index> starts) override {
    const auto part = [&](int rank) {
      return std::span(whole + starts[rank], whole + starts[rank + 1]);
    };
    for (int step = 1; step < ranks_; ++step) {
      const int from = (rank_ + ranks_ - step) % ranks_;
      exchange(part(rank_), (rank_ + step) % ranks_, part(from), from);
    }
  }

  void exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                int from) override {
    if (!started_.empty()) throw Error("a call came while an exchange was under way");
    for (const int other : {to, from}) {
      if (other < nobody || other >= ranks_)
        throw Error(concat("rank ", rank_, " names rank ", other, ", which does not exist"));
    }
    if (to != nobody) post_.send(rank_, to, send);
    if (from != nobody) post_.receive(from, rank_, receive);
  }

  // As late as the rules allow, and with rubbish in `receive` until then, so that a breach shows.
  void start_exchange(std::span<const std::byte> send, int to, std::span<std::byte> receive,
                      int from, weft_device /*device*/) override {
    if (from != nobody) std::ranges::fill(receive, std::byte{0xFF});
    started_.push_back({send, to, receive, from});
  }

  void finish_exchanges() override {
    const std::vector<Started> all = std::exchange(started_, {});
    for (const Started& one : all) exchange(one.send, one.to, {}, nobody);
    for (const Started& one : all) exchange({}, nobody, one.receive, one.from);
  }

  void cancel_exchanges() noexcept override { started_.clear(); }

 private:
  struct Started {
    std::span<const std::byte> send;
    int to;
    std::span<std::byte> receive;
    int from;
  };

  PostOffice& post_;
  std::vector<Started> started_;
  int rank_, ranks_;
};

}  // namespace

void on_ranks(int ranks, const std::function<void(std::shared_ptr<Communicator>)>& body) {
  PostOffice post(ranks);
  const auto run = [&](int rank) {
    try {
      body(std::make_shared<ThreadRank>(post, rank, ranks));
      post.leave(nullptr);
    } catch (...) {
      post.leave(std::current_exception());
    }
  };
  std::vector<std::thread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) threads.emplace_back(run, rank);
  for (std::thread& thread : threads) thread.join();
  if (post.first_failure()) std::rethrow_exception(post.first_failure());
}

}  // namespace weft::test
