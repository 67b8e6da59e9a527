#include "runs/batches/workers.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <list>
#include <thread>

#include "runs/pipelines/pipeline.hpp"

namespace weft::io {
namespace {

/// Keeps a worker's messages, since a host's callbacks run only on the thread that called it.
class WorkerSession final : public Session {
 public:
  WorkerSession(const std::atomic<bool>& is_stopping, std::mutex* device)
      : Session([&is_stopping] { return is_stopping.load(); }), device_(device) {}

  auto take_messages() { return std::exchange(messages_, {}); }

  void show_progress(const std::string& /*label*/, double /*fraction*/,
                     const Progress& /*step*/) override {}

  [[nodiscard]] std::unique_lock<std::mutex> lock_device() override {
    return device_ != nullptr ? std::unique_lock(*device_) : std::unique_lock<std::mutex>();
  }

 private:
  void show_log(LogLevel level, const std::string& message) override {
    messages_.emplace_back([level, message](Session& to) { to.log(level, message); });
  }
  void show_status(const std::string& line) override {
    messages_.emplace_back([line](Session& to) { to.status(line); });
  }
  void show_report(const Report& /*report*/) override {}

  std::mutex* device_;
  decltype(FileResult::messages) messages_;
};

/// An error reaches the host from a plugin as text alone.
bool lacked_memory(const std::vector<Report>& reports) {
  return std::ranges::any_of(
      std::array{"B are available", "out of memory", "fit in memory"},
      [&](const char* words) { return reports.front().error.find(words) != std::string::npos; });
}

/// The files that the workers take, one after the other, and their results.
class FileQueue {
 public:
  FileQueue(Workers workers, const Registry& registry, const Batch& batch,
            std::span<const Index> files)
      : workers_(std::move(workers)),
        registry_(registry),
        batch_(batch),
        files_(files),
        results_(files.size()) {}

  /// A result with no reports stands for a file that was passed over.
  std::future<FileResult> result(std::size_t place) { return results_[place].get_future(); }

  /// Makes the workers pass over the files that they have not finished.
  void stop() { is_stopping_ = true; }

  /// The body of a worker's thread.
  void work(std::shared_ptr<Communicator> rank) {
    WorkerSession session(is_stopping_, workers_.share_a_device ? &device_ : nullptr);
    session.join(std::move(rank));
    Session::SingleRankScope alone(session, workers_.count);
    const formats::MemoryShare share(workers_.count);
    std::optional<Pipeline> pipeline;
    for (std::size_t place = next_++; place < files_.size(); place = next_++) {
      FileResult result;
      try {
        check_stop();
        const std::vector<Step> steps = steps_for(files_[place]);
        if (!pipeline) create(pipeline, steps, session);
        alone.begin_file(formats::quote(batch_.file(files_[place])));
        result.reports = reports_or_failure([&] { return pipeline->run(steps, false); });
        if (lacked_memory(result.reports)) result = {};
      } catch (const std::exception&) {
        result = {};  // When the caller runs the file, it meets the same exception, or none.
      }
      result.messages = session.take_messages();
      results_[place].set_value(std::move(result));
    }
    const std::unique_lock device = session.lock_device();
    pipeline.reset();
  }

 private:
  [[nodiscard]] std::vector<Step> steps_for(Index file) const {
    std::vector<Step> steps = batch_.steps_for(file);
    for (std::size_t i = 0; i < steps.size(); ++i)
      steps[i].settings.replace("backend", workers_.backends[i]);
    if (workers_.share_a_device) return steps;
    for (Step& step : steps) step.settings.replace("threads", workers_.threads / workers_.count);
    return steps;
  }

  void create(std::optional<Pipeline>& pipeline, const std::vector<Step>& steps,
              WorkerSession& session) const {
    const std::unique_lock device = session.lock_device();
    pipeline.emplace(registry_, steps, session);
    session.take_messages();  // The caller's own operations have said the same.
  }

  Workers workers_;
  const Registry& registry_;
  const Batch& batch_;
  std::span<const Index> files_;
  std::vector<std::promise<FileResult>> results_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::mutex device_;
};

/// Keeps the outputs' folders, which a worker whose file fails would remove under the others.
std::list<formats::OutputFile> hold_folders(const std::vector<Step>& steps) {
  std::list<formats::OutputFile> outputs;
  for (const Step& step : steps) {
    for (const std::string& key : step.written_keys())
      outputs.emplace_front(step.settings.path(key).value_or(""));
  }
  return outputs;
}

}  // namespace

void run_on_workers(const Workers& workers, const Registry& registry, const Batch& batch,
                    std::span<const Index> files, Session& session,
                    const std::function<void(Index file, FileResult)>& finished) {
  using namespace std::chrono_literals;
  const std::vector<Step> steps = batch.steps_for(0);
  const auto folders = hold_folders(steps);
  FileQueue queue(workers, registry, batch, files);
  std::vector<std::jthread> threads;
  try {
    while (std::ssize(threads) < workers.count)
      threads.emplace_back([&queue, rank = session.shared_ranks()] { queue.work(rank); });
  } catch (const std::system_error&) {
    if (threads.empty()) return;
  }

  session.begin_task();
  try {
    for (std::size_t place = 0; place < files.size(); ++place) {
      std::future<FileResult> future = queue.result(place);
      // After a request to stop, the files that have been written are still reported.
      do {
        if (stop_requested()) queue.stop();
        session.show_progress(steps.back().operation->name,
                              static_cast<double>(place) / static_cast<double>(files.size()), {});
      } while (future.wait_for(20ms) != std::future_status::ready);
      if (FileResult result = future.get(); !result.reports.empty())
        finished(files[place], std::move(result));
    }
  } catch (...) {
    queue.stop();  // A callback has thrown.
    throw;
  }
  check_stop();
}

std::vector<Report> reports_or_failure(const std::function<std::vector<Report>()>& run) {
  try {
    return run();
  } catch (const Error& failure) {
    return {{.error = failure.what(),
             .is_bad_input = dynamic_cast<const InputError*>(&failure) != nullptr}};
  }
}

}  // namespace weft::io
