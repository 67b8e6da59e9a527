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
#include "runs/progress/progress_log.hpp"
#include "runs/progress/time_limit.hpp"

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
    std::string outer_file_;
  };

  /// While it lives, the progress of each run counts as that of one item of a batch or a sweep. It
  /// has no effect within another such scope.
  class ItemScope {
   public:
    ItemScope(Session& session, const TaskInfo& task);
    ItemScope(const ItemScope&) = delete;
    ItemScope& operator=(const ItemScope&) = delete;
    ~ItemScope();

    void count_item();

   private:
    Session& session_;
    bool is_outermost_;
  };

  /// What the ranks have been asked to do.
  struct Requests {
    bool stop = false, save = false;
  };

  /// `should_stop` and the time limit answer this thread's check_stop() while the session lives.
  explicit Session(const std::function<bool()>& should_stop,
                   std::shared_ptr<TimeLimit> time_limit = std::make_shared<TimeLimit>());
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  virtual ~Session() = default;

  /// Makes this process one of the ranks of a job.
  virtual void join(std::shared_ptr<Communicator> ranks);
  [[nodiscard]] bool has_joined() const { return has_joined_; }
  [[nodiscard]] Communicator& ranks() const { return *ranks_; }
  [[nodiscard]] const std::shared_ptr<Communicator>& shared_ranks() const { return ranks_; }

  /// The ranks of the whole job, even within a SingleRankScope.
  [[nodiscard]] int job_ranks() const { return job_ranks_; }
  void set_job_ranks(int count) { job_ranks_ = count; }

  /// Takes on the verbosity and the time limit.
  virtual void begin_run(const RunControls& controls);
  [[nodiscard]] Verbosity verbosity() const { return verbosity_; }
  [[nodiscard]] const std::shared_ptr<TimeLimit>& time_limit() const { return time_limit_; }
  [[nodiscard]] const std::shared_ptr<ProgressLog>& progress_log() const { return progress_log_; }

  /// Whether the host wants all reports back at the end, and not only those of failures.
  [[nodiscard]] virtual bool keeps_reports() const { return true; }
  /// `write` saves the report of the run so far. A host calls it if it must end the process at
  /// once.
  virtual void on_sudden_exit(const std::function<void(Status)>& /*write*/) {}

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
  void show_progress(const std::string& label, double fraction, const Progress& step);
  /// Progress starts again from zero. Without a description, it is the same task as before.
  void begin_task(const TaskInfo& task = {});
  /// The input has been accepted, so a host that holds messages back should show them now.
  virtual void flush() {}

  /// A job holds this lock while its operation runs, so that jobs on several threads can take turns
  /// on one device.
  [[nodiscard]] virtual std::unique_lock<std::mutex> lock_device() { return {}; }

  /// What any rank has been asked for since the last call, or `wants_to_save` itself. Every rank
  /// must call it.
  [[nodiscard]] Requests poll_ranks(bool wants_to_save = false);

  /// How often the host has asked for a checkpoint.
  [[nodiscard]] virtual Index save_requests() { return 0; }

 private:
  virtual void draw_progress(const std::string& label, double fraction, const Progress& step) = 0;
  virtual void restart_progress() {}
  /// The signal that has stopped this process, or 0. If one rank has any, all ranks adopt it.
  [[nodiscard]] virtual int stop_signal() const { return 0; }
  virtual void adopt_signal(int /*signal*/) {}
  virtual void show_log(LogLevel level, const std::string& message) = 0;
  virtual void show_status(const std::string& line) = 0;
  virtual void show_report(const Report& report) = 0;
  virtual void show_error(const std::string& /*message*/) {}

  [[nodiscard]] std::string with_file(const std::string& message) const;

  std::shared_ptr<TimeLimit> time_limit_;
  std::shared_ptr<ProgressLog> progress_log_ = std::make_shared<ProgressLog>();
  StopScope stop_scope_;
  std::shared_ptr<Communicator> ranks_ = std::make_shared<SingleProcess>();
  bool has_joined_ = false;
  int job_ranks_ = 1;
  Verbosity verbosity_ = Verbosity::normal;
  Index saves_ = 0;                   // The requests that poll_ranks() has passed on.
  Index items_ = 0, items_done_ = 0;  // Of the outermost ItemScope.
  std::string file_;
  std::set<std::string> logged_;
};

/// The session of one call of the public interface.
class CallbackSession final : public Session {
 public:
  explicit CallbackSession(const Callbacks& callbacks)
      : Session(callbacks.should_stop), callbacks_(callbacks) {}

  [[nodiscard]] Index save_requests() override;

 private:
  void draw_progress(const std::string& label, double fraction, const Progress& step) override;
  void show_log(LogLevel level, const std::string& message) override;
  void show_status(const std::string& line) override;
  void show_report(const Report& report) override;

  const Callbacks& callbacks_;
  Index save_requests_ = 0;
};

}  // namespace weft::io
