#include "runs/session.hpp"

#include <algorithm>
#include <utility>

namespace weft::io {
namespace {

/// A job of one process that has only its share of the machine.
class LoneRank final : public SingleProcess {
 public:
  LoneRank(std::shared_ptr<Communicator> all, int sharers)
      : all_(std::move(all)), sharers_(sharers) {}

  [[nodiscard]] int local_rank() const override { return all_->local_rank(); }
  [[nodiscard]] int local_ranks() const override { return all_->local_ranks() * sharers_; }
  [[nodiscard]] int cores() const override { return all_->cores(); }

 private:
  std::shared_ptr<Communicator> all_;
  int sharers_;
};

}  // namespace

Session::SingleRankScope::SingleRankScope(Session& session, int sharers)
    : session_(session), all_ranks_(session.ranks_), outer_file_(session.file_) {
  session_.ranks_ = std::make_shared<LoneRank>(all_ranks_, sharers);
}

Session::SingleRankScope::~SingleRankScope() {
  session_.ranks_ = std::move(all_ranks_);
  session_.file_ = std::move(outer_file_);
}

void Session::SingleRankScope::begin_file(std::string quoted_file) {
  session_.file_ = outer_file_.empty() ? std::move(quoted_file) : outer_file_ + ": " + quoted_file;
  session_.logged_.clear();
}

Session::ItemScope::ItemScope(Session& session, const TaskInfo& task)
    : session_(session), is_outermost_(session.items_ == 0) {
  if (!is_outermost_) return;
  session_.begin_task(task);
  session_.items_ = task.items;
  session_.items_done_ = 0;
}

Session::ItemScope::~ItemScope() {
  if (is_outermost_) session_.items_ = 0;
}

void Session::ItemScope::count_item() {
  if (is_outermost_) ++session_.items_done_;
}

Session::Session(const std::function<bool()>& should_stop, std::shared_ptr<TimeLimit> time_limit)
    : time_limit_(std::move(time_limit)), stop_scope_([this, should_stop] {
        return time_limit_->is_near() || (should_stop && should_stop());
      }) {}

void Session::begin_run(const RunControls& controls) {
  verbosity_ = controls.verbosity;
  if (controls.time_limit) time_limit_->set(*controls.time_limit);
  if (ranks_->rank() == 0) progress_log_->start(verbosity_);
}

void Session::begin_task(const TaskInfo& task) {
  if (items_ > 0) return;
  progress_log_->begin_task(task);
  restart_progress();
}

void Session::show_progress(const std::string& label, double fraction, const Progress& step) {
  if (items_ > 0)
    fraction = (static_cast<double>(items_done_) + fraction) / static_cast<double>(items_);
  progress_log_->update(label, fraction, step);
  draw_progress(label, fraction, step);
}

void Session::join(std::shared_ptr<Communicator> ranks) {
  ranks_ = std::move(ranks);
  job_ranks_ = ranks_->ranks();
  has_joined_ = true;
}

void Session::log(LogLevel level, const std::string& message) {
  if (verbosity_ == Verbosity::quiet && level == LogLevel::note) return;
  if (ranks_->rank() == 0 && logged_.insert(message).second)
    show_log(level, abridge(with_file(message)));
}

void Session::status(const std::string& line) {
  if (ranks_->rank() == 0 && verbosity_ != Verbosity::quiet) show_status(line);
}

void Session::finished(const Report& report) {
  if (ranks_->rank() == 0) show_report(report);
}

Session::Requests Session::poll_ranks(bool wants_to_save) {
  struct State {
    Requests requests;
    bool is_out_of_time;
    int signal;
  };
  const Index saves = save_requests();
  const Requests own{stop_requested(), std::exchange(saves_, saves) != saves || wants_to_save};
  Requests all;
  for (const State& rank :
       all_gather(*ranks_, State{own, time_limit_->has_expired(), stop_signal()})) {
    all = {all.stop || rank.requests.stop, all.save || rank.requests.save};
    if (rank.is_out_of_time) time_limit_->expire();
    if (rank.signal != 0) adopt_signal(rank.signal);
  }
  return all;
}

std::string Session::with_file(const std::string& message) const {
  return message.find(file_) != std::string::npos ? message : concat(file_, ": ", message);
}

Index CallbackSession::save_requests() {
  if (callbacks_.should_save && callbacks_.should_save()) ++save_requests_;
  return save_requests_;
}

void CallbackSession::draw_progress(const std::string& label, double fraction,
                                    const Progress& step) {
  if (callbacks_.progress)
    callbacks_.progress(label, {step.done, std::min(fraction, 1.0), step.metrics, step.frame});
  if (!callbacks_.progress_line) return;
  for (const std::string& line : progress_log()->take_due_lines()) callbacks_.progress_line(line);
}

void CallbackSession::show_log(LogLevel level, const std::string& message) {
  if (callbacks_.log) callbacks_.log(level, message);
}

void CallbackSession::show_status(const std::string& line) {
  if (callbacks_.status) callbacks_.status(line);
}

void CallbackSession::show_report(const Report& report) {
  if (callbacks_.finished) callbacks_.finished(report);
}

}  // namespace weft::io
