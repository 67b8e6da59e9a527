#include "runs/items/workers.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <map>
#include <thread>

#include "runs/reports/report.hpp"
#include "samples/array.hpp"

namespace weft::io {
namespace {

/// What a worker has to tell about one item. A host's callbacks run only on the thread that called
/// it, so the messages wait here.
struct ItemNews {
  std::vector<std::function<void(Session&)>> messages{};
  std::vector<Report> reports{};  // None for an item that was passed over.
  double fraction = 0;
  bool has_ended = false;
};

/// What the workers share with the thread that has started them.
struct WorkerBoard {
  std::mutex mutex;
  std::condition_variable worker_ended;
  std::map<std::size_t, ItemNews> news;  // By the item's place in the list.
  int working = 0;

  std::atomic<std::size_t> next = 0;
  std::atomic<bool> is_stopping = false;
  std::atomic<Index> save_requests = 0;
  std::mutex device;

  template <class Change>
  void change(std::size_t place, const Change& apply) {
    const std::scoped_lock lock(mutex);
    apply(news[place]);
  }
};

class WorkerSession final : public Session {
 public:
  WorkerSession(WorkerBoard& board, const Session& parent, bool shares_device)
      : Session([&board] { return board.is_stopping.load(); }, parent.time_limit()),
        board_(board),
        shares_device_(shares_device) {
    join(parent.shared_ranks());
    set_job_ranks(parent.job_ranks());
  }

  void begin_item(std::size_t place) { place_ = place; }

  [[nodiscard]] std::unique_lock<std::mutex> lock_device() override {
    return shares_device_ ? std::unique_lock(board_.device) : std::unique_lock<std::mutex>();
  }
  [[nodiscard]] Index save_requests() override { return board_.save_requests; }

 private:
  void tell(std::function<void(Session&)> message) {
    if (place_)
      board_.change(*place_, [&](ItemNews& news) { news.messages.push_back(std::move(message)); });
  }
  void draw_progress(const std::string& /*label*/, double fraction,
                     const Progress& /*step*/) override {
    if (place_)
      board_.change(*place_, [&](ItemNews& news) { news.fraction = std::min(fraction, 1.0); });
  }
  void show_log(LogLevel level, const std::string& message) override {
    tell([level, message](Session& to) { to.log(level, message); });
  }
  void show_status(const std::string& line) override {
    tell([line](Session& to) { to.status(line); });
  }
  void show_report(const Report& /*report*/) override {}

  WorkerBoard& board_;
  bool shares_device_;
  // The current item's place in the list. Messages from before the first item are dropped, since
  // the caller's own operations have given the same ones.
  std::optional<std::size_t> place_;
};

/// An error reaches the host from a plugin as text alone.
bool lacked_memory(const Report& report) {
  return std::ranges::any_of(
      std::array{"B are available", "out of memory", "fit in memory"},
      [&](const char* words) { return report.error.find(words) != std::string::npos; });
}

/// The body of a worker's thread. If an item throws anything but an Error, it is passed over. When
/// the caller runs it, it meets the same exception, or none.
void work_on_items(const Workers& workers, std::span<const Index> items,
                   const MakeRunner& make_runner, const Session& parent, const WorkerEvents& events,
                   WorkerBoard& board) {
  WorkerSession session(board, parent, workers.share_a_device);
  Session::SingleRankScope alone(session, workers.count);
  const formats::MemoryShare share(workers.count);
  ItemRunner runner;
  while (!stop_requested()) {
    const std::size_t place = board.next++;
    if (place >= items.size()) break;
    std::vector<Report> reports;
    try {
      if (!runner) runner = make_runner(session);
      session.begin_item(place);
      alone.begin_file(events.name(items[place]));
      reports = reports_of_attempt(runner, items[place]);
    } catch (const std::exception&) {
      reports.clear();
    }
    if (std::ranges::any_of(reports, lacked_memory)) reports.clear();
    board.change(place, [&](ItemNews& news) {
      if (reports.empty()) news.messages.clear();
      news.reports = std::move(reports);
      news.has_ended = true;
    });
  }
  const std::unique_lock device = session.lock_device();
  runner = nullptr;
}

/// Takes the news that is due off the board. `first` is the first place that has not been passed
/// on, and `under_way` gets the sum of the fractions of the items that stay.
std::map<std::size_t, ItemNews> take_news(WorkerBoard& board, bool keeps_order, std::size_t& first,
                                          double& under_way) {
  std::map<std::size_t, ItemNews> due;
  under_way = 0;
  for (auto next = board.news.begin(); next != board.news.end();) {
    const auto item = next++;
    auto& [place, news] = *item;
    if (news.has_ended && (!keeps_order || place == first)) {
      ++first;
      due.insert(board.news.extract(item));
      continue;
    }
    under_way += news.has_ended ? 1 : news.fraction;
    if (!keeps_order && !news.messages.empty())
      due[place].messages = std::exchange(news.messages, {});
  }
  return due;
}

}  // namespace

void run_on_workers(const Workers& workers, std::span<const Index> items,
                    const MakeRunner& make_runner, Session& session, const WorkerEvents& events) {
  using namespace std::chrono_literals;
  WorkerBoard board;
  board.save_requests = session.save_requests();
  std::vector<std::jthread> threads;
  try {
    for (const std::scoped_lock lock(board.mutex); board.working < workers.count; ++board.working) {
      threads.emplace_back([&] {
        work_on_items(workers, items, make_runner, session, events, board);
        const std::scoped_lock ending(board.mutex);
        --board.working;
        board.worker_ended.notify_one();
      });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer workers will do.
  }

  try {
    std::size_t first = 0;
    for (bool is_working = true; is_working;) {
      board.is_stopping = stop_requested();
      board.save_requests = session.save_requests();
      std::unique_lock lock(board.mutex);
      is_working = !board.worker_ended.wait_for(lock, 20ms, [&] { return board.working == 0; });
      double under_way = 0;
      auto due = take_news(board, workers.keep_order, first, under_way);
      lock.unlock();
      for (auto& [place, news] : due) {
        events.before_messages(items[place]);
        for (const auto& message : news.messages) message(session);
        if (!news.reports.empty()) events.finished(items[place], std::move(news.reports));
      }
      if (!stop_requested()) session.show_progress(events.label, under_way, {});
    }
  } catch (...) {
    board.is_stopping = true;  // A callback has thrown.
    throw;
  }
}

std::vector<Report> reports_of_attempt(const ItemRunner& runner, Index item) {
  std::vector<Report> reports;
  try {
    runner(item, reports);
  } catch (const Error& failure) {
    mark_failed(unfinished_report(reports), failure);
  } catch (const Stopped&) {
    unfinished_report(reports);
  }
  return reports;
}

}  // namespace weft::io
