#include "support/thread_ranks.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <future>
#include <map>
#include <mutex>
#include <queue>
#include <utility>
#include <vector>

namespace weft::test {
namespace {

class PostOffice {
 public:
  void send(int from, int to, std::span<const std::byte> bytes) {
    const std::scoped_lock lock(mutex_);
    boxes_[{from, to}].emplace(bytes.begin(), bytes.end());
    arrived_.notify_all();
  }

  void receive(int from, int to, std::span<std::byte> bytes) {
    std::unique_lock lock(mutex_);
    auto& box = boxes_[{from, to}];
    if (!arrived_.wait_for(lock, std::chrono::seconds(60), [&] { return !box.empty(); })) {
      throw Error("a message never came");
    }
    if (box.front().size() != bytes.size()) throw Error("a message has the wrong size");
    std::ranges::copy(box.front(), bytes.begin());
    box.pop();
  }

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::map<std::pair<int, int>, std::queue<std::vector<std::byte>>> boxes_;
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
  PostOffice post;
  std::vector<std::future<void>> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    threads.push_back(
        std::async(std::launch::async, body, std::make_shared<ThreadRank>(post, rank, ranks)));
  }
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace weft::test
