// What a run needs from the program that hosts it: its ranks, and somewhere to report to.
#pragma once

#include <weft/communicator.hpp>
#include <weft/io/callbacks.hpp>

#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "files/stop.hpp"

namespace weft::io {

/// The command's Console and CallbackSession derive from it. Only rank 0 reports.
class Session {
 public:
  /// While it lives, this rank works by itself, with its share of the machine, and reports for
  /// itself.
  class SingleRankScope {
   public:
    /// `sharers` is the number of such scopes that divide the rank's memory among them.
    explicit SingleRankScope(Session& session, int sharers = 1);
    SingleRankScope(const SingleRankScope&) = delete;
    SingleRankScope& operator=(const SingleRankScope&) = delete;
    ~SingleRankScope();

    /// From now on messages name this file, and are shown even if another file has had them.
    void begin_file(std::string quoted_file);

   private:
    Session& session_;
    std::shared_ptr<Communicator> all_ranks_;
  };

  /// `should_stop` answers this thread's check_stop() for as long as the session lives.
  explicit Session(std::function<bool()> should_stop) : stop_scope_(std::move(should_stop)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  /// Makes this process one of the ranks of a job.
  virtual void join(std::shared_ptr<Communicator> ranks);
  [[nodiscard]] bool has_joined() const { return has_joined_; }
  [[nodiscard]] Communicator& ranks() const { return *ranks_; }
  [[nodiscard]] const std::shared_ptr<Communicator>& shared_ranks() const { return ranks_; }

  /// Passes each message on once.
  void log(LogLevel level, const std::string& message);

  [[nodiscard]] std::function<void(LogLevel, const std::string&)> logger() {
    return [this](LogLevel level, const std::string& message) { log(level, message); };
  }

  /// Says what has been done, such as "wrote a.png".
  void status(const std::string& line);

  /// Passes on the report of a step, or of a file of a batch.
  void finished(const Report& report);

  /// Passes on an error that does not end the program.
  void failed(const std::string& message) { show_error(with_file(message)); }

  /// Throws Stopped if the host has asked for that, and else shows the progress.
  void progress(const std::string& label, double fraction, const Progress& step = {}) {
    check_stop();
    show_progress(label, fraction, step);
  }

  /// `fraction` is of the whole task, which may be several runs.
  virtual void show_progress(const std::string& label, double fraction, const Progress& step) = 0;

  /// Progress starts again from zero.
  virtual void begin_task() {}

  /// The input has been accepted, so a host that holds messages back should show them now.
  virtual void flush() {}

  /// A job holds this lock while its operation runs, so that jobs on several threads can take turns
  /// on one device.
  [[nodiscard]] virtual std::unique_lock<std::mutex> lock_device() { return {}; }

  /// Whether any rank has been asked to stop. Every rank must call it.
  [[nodiscard]] virtual bool any_rank_stops() const;

 private:
  virtual void show_log(LogLevel level, const std::string& message) = 0;
  virtual void show_status(const std::string& line) = 0;
  virtual void show_report(const Report& report) = 0;
  virtual void show_error(const std::string& /*message*/) {}

  [[nodiscard]] std::string with_file(const std::string& message) const;

  StopScope stop_scope_;
  std::shared_ptr<Communicator> ranks_ = std::make_shared<SingleProcess>();
  bool has_joined_ = false;
  std::string file_;
  std::set<std::string> logged_;
};

/// The session of one call of the public interface.
class CallbackSession final : public Session {
 public:
  explicit CallbackSession(const Callbacks& callbacks)
      : Session(callbacks.should_stop), callbacks_(callbacks) {}

  void show_progress(const std::string& label, double fraction, const Progress& step) override;

 private:
  void show_log(LogLevel level, const std::string& message) override;
  void show_status(const std::string& line) override;
  void show_report(const Report& report) override;

  const Callbacks& callbacks_;
};

}  // namespace weft::io
