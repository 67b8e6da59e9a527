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
    : session_(session), all_ranks_(session.ranks_) {
  session_.ranks_ = std::make_shared<LoneRank>(all_ranks_, sharers);
}

Session::SingleRankScope::~SingleRankScope() {
  session_.ranks_ = std::move(all_ranks_);
  session_.file_.clear();
}

void Session::SingleRankScope::begin_file(std::string quoted_file) {
  session_.file_ = std::move(quoted_file);
  session_.logged_.clear();
}

void Session::join(std::shared_ptr<Communicator> ranks) {
  ranks_ = std::move(ranks);
  has_joined_ = true;
}

void Session::log(LogLevel level, const std::string& message) {
  if (ranks_->rank() == 0 && logged_.insert(message).second)
    show_log(level, abridge(with_file(message)));
}

void Session::status(const std::string& line) {
  if (ranks_->rank() == 0) show_status(line);
}

void Session::finished(const Report& report) {
  if (ranks_->rank() == 0) show_report(report);
}

bool Session::any_rank_stops() const {
  return std::ranges::max(all_gather(*ranks_, stop_requested() ? 1 : 0)) > 0;
}

std::string Session::with_file(const std::string& message) const {
  return message.find(file_) != std::string::npos ? message : concat(file_, ": ", message);
}

void CallbackSession::show_progress(const std::string& label, double fraction,
                                    const Progress& step) {
  if (callbacks_.progress)
    callbacks_.progress(label, {step.done, std::min(fraction, 1.0), step.metrics, step.frame});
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
