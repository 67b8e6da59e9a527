#include "runs/items/items.hpp"

#include <weft/gather.hpp>
#include <weft/system.hpp>

#include <algorithm>

#include "samples/parallel.hpp"

namespace weft::io {
namespace {

/// The status of an item as a whole: the one that stands last in Status among those of its steps,
/// except that an item is up to date only if all of them are.
Status status_of_item(const std::vector<Report>& reports) {
  Status status = Status::up_to_date;
  for (const Report& report : reports) {
    if (report.status == Status::up_to_date) continue;
    status = status == Status::up_to_date ? report.status : std::max(status, report.status);
  }
  return status;
}

}  // namespace

int cores_of_rank(const Communicator& ranks) {
  return ranks.cores() > 0 ? std::min(ranks.cores(), usable_cores()) : usable_cores();
}

ItemQueue::ItemQueue(Items& items, const RunContext& run, Session& session, const ReportSink& sink)
    : items_(items), run_(run), session_(session), sink_(sink), ranks_(session.shared_ranks()) {
  const Shard shard = run.controls.shard.value_or(Shard());
  const Index count = items.info().items;
  for (Index item = 0, chosen = 0; item < count; ++item) {
    if (!items.is_chosen(item) || chosen++ % shard.count != shard.first) continue;
    if (shard_size_++ % ranks_->ranks() == ranks_->rank()) pending_.push_back(item);
  }
}

void ItemQueue::run_all(const std::function<void()>& at_end) {
  // A run that has nothing left to write needs no checks, which would take longer than the rest.
  const bool checks_first = !run_.controls.resumes || run_.controls.report_file;
  if (checks_first) items_.check();
  if (checks_first && run_.after_path_checks) run_.after_path_checks();
  if (run_.controls.resumes) pass_over_finished();
  const bool has_work = std::ranges::max(all_gather(*ranks_, pending_.size())) > 0;
  if (has_work && !checks_first) items_.check();
  if (has_work) run_own();

  // A rank that has been stopped waits here while the others save their work.
  const GracePeriod for_other_ranks(GracePeriod::Length::while_computing);
  for (auto& [item, reports] : reports_of_other_ranks(*ranks_, for_other_ranks_))
    pass_on(item, std::move(reports));
  if (at_end) at_end();
  const bool is_stopped = session_.poll_ranks().stop;
  session_.flush();
  if (!run_.is_in_sweep) session_.status(outcome());
  const Index ended = counts_[Status::done] + counts_[Status::up_to_date] +
                      counts_[Status::planned] + counts_[Status::failed];
  if (is_stopped && (ended < shard_size_ || !session_.time_limit()->has_expired())) throw Stopped();
}

void ItemQueue::run_own() try {
  Session::SingleRankScope alone(session_);
  TaskInfo task = items_.info();
  task.items = std::max<Index>(std::ssize(pending_), 1);
  Session::ItemScope progress(session_, task);
  alone_ = &alone;
  progress_ = &progress;
  items_.run_pending(*this);
} catch (const Stopped&) {  // NOLINT(bugprone-empty-catch): run_all() throws it on every rank.
}

void ItemQueue::pass_over_finished() {
  constexpr Index chunk = 64;
  constexpr Index wave = 16 * chunk;
  const std::vector<Index> own = std::exchange(pending_, {});
  for (Index start = 0; start < std::ssize(own); start += wave) {
    check_stop();
    std::vector<std::optional<std::vector<Report>>> found(std::min(wave, std::ssize(own) - start));
    formats::in_parallel(
        formats::ceil_div(std::ssize(found), chunk), cores_of_rank(*ranks_), [&](Index part) {
          for (Index i = part * chunk; i < std::min((part + 1) * chunk, std::ssize(found)); ++i)
            found[i] = items_.earlier_reports(own[start + i]);
        });
    for (Index i = 0; auto& reports : found) {
      const Index item = own[start + i++];
      if (reports) {
        finish(item, std::move(*reports));
      } else {
        pending_.push_back(item);
      }
    }
  }
}

void ItemQueue::run_side_by_side(const Workers& workers, std::span<const Index> items,
                                 const MakeRunner& make_runner) {
  std::vector<Index> finished;
  run_on_workers(workers, items, make_runner, session_,
                 {.label = items_.label(),
                  .name = [&](Index item) { return items_.name(item); },
                  .before_messages = [&](Index item) { alone_->begin_file(items_.name(item)); },
                  .finished =
                      [&](Index item, std::vector<Report> reports) {
                        finished.push_back(item);
                        finish(item, std::move(reports));
                      }});
  std::ranges::sort(finished);
  std::erase_if(pending_, [&](Index item) { return std::ranges::binary_search(finished, item); });
}

void ItemQueue::run_in_turn(const ItemRunner& runner) {
  const std::string label = items_.label();
  for (const Index item : pending_) {
    check_stop();
    alone_->begin_file(items_.name(item));
    finish(item, reports_of_attempt(runner, item));
    if (!stop_requested()) session_.show_progress(label, 0, {});
  }
}

void ItemQueue::finish(Index item, std::vector<Report> reports) {
  for (Report& report : reports) {
    items_.mark(item, report);
    if (!report.error.empty() && !run_.is_in_sweep) session_.failed(report.error);
  }
  if (progress_ != nullptr && status_of_item(reports) != Status::interrupted)
    progress_->count_item();
  if (ranks_->ranks() > 1) for_other_ranks_.push_back({item, reports});
  pass_on(item, std::move(reports));
}

void ItemQueue::pass_on(Index item, std::vector<Report> reports) {
  ++counts_[status_of_item(reports)];
  for (const Report& report : reports) {
    if (ranks_->rank() == 0 && !run_.is_in_sweep && report.status != Status::interrupted)
      session_.finished(report);
  }
  sink_(item, std::move(reports));
}

std::string ItemQueue::outcome() const {
  const auto count = [&](Status status) {
    return counts_.contains(status) ? counts_.at(status) : 0;
  };
  const Index earlier = count(Status::up_to_date);
  const bool is_dry = run_.controls.is_dry;
  return concat(
      is_dry ? count(Status::planned) : count(Status::done) + earlier, " of ", shard_size_, ' ',
      items_.info().unit, is_dry ? " would run" : " done",
      earlier > 0 ? concat(" (", earlier, " up to date)") : "",
      count(Status::failed) > 0 ? concat(", and ", count(Status::failed), " failed") : "");
}

}  // namespace weft::io
