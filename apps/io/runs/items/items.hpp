// What a batch and a sweep share. Each is a list of items that run by themselves: files, or
// combinations. The ranks take the items in turn, and one that fails does not stop the others.
#pragma once

#include "runs/items/workers.hpp"
#include "runs/pipelines/steps.hpp"
#include "runs/reports/report_table.hpp"
#include "runs/run_context.hpp"

namespace weft::io {

class ItemQueue;

class Items {
 public:
  Items() = default;
  Items(const Items&) = delete;
  Items& operator=(const Items&) = delete;
  virtual ~Items() = default;

  /// Its `items` is their number.
  [[nodiscard]] virtual TaskInfo info() const = 0;
  /// Whether the user wants it run. Shards count only those items.
  [[nodiscard]] virtual bool is_chosen(Index /*item*/) const { return true; }
  /// The name that the progress is shown under: that of the last operation.
  [[nodiscard]] virtual std::string label() const = 0;
  /// For a message, in quotes.
  [[nodiscard]] virtual std::string name(Index item) const = 0;
  /// Says in the report which item it is for.
  virtual void mark(Index item, Report& report) const = 0;
  /// For --resume: the item's reports, if it need not run. Several threads may call it at once.
  [[nodiscard]] virtual std::optional<std::vector<Report>> earlier_reports(Index item) = 0;

  /// Throws InputError if anything is wrong with any item. It comes before the first is run.
  virtual void check() = 0;
  /// Runs this rank's pending items. The session then has only this rank.
  virtual void run_pending(ItemQueue& queue) = 0;
};

/// The items that this rank has yet to run.
class ItemQueue {
 public:
  ItemQueue(Items& items, const RunContext& run, Session& session, const ReportSink& sink);

  /// Runs all items of the shard, and says how many are done. Every rank must call it, and the sink
  /// of every rank gets all reports. `at_end` is called after the last of those, also if the run is
  /// stopped.
  void run_all(const std::function<void()>& at_end = {});

  [[nodiscard]] const std::vector<Index>& pending() const { return pending_; }
  [[nodiscard]] Communicator& all_ranks() const { return *ranks_; }

  /// Runs some of the pending items at once. One that lacks memory there stays pending.
  void run_side_by_side(const Workers& workers, std::span<const Index> items,
                        const MakeRunner& make_runner);
  /// Runs all that are pending, one after the other.
  void run_in_turn(const ItemRunner& runner);

 private:
  void pass_over_finished();
  void run_own();
  void finish(Index item, std::vector<Report> reports);
  void pass_on(Index item, std::vector<Report> reports);
  [[nodiscard]] std::string outcome() const;

  Items& items_;
  const RunContext& run_;
  Session& session_;
  const ReportSink& sink_;
  std::shared_ptr<Communicator> ranks_;
  Index shard_size_ = 0;
  std::vector<Index> pending_;
  std::vector<ItemReports> for_other_ranks_;
  std::map<Status, Index> counts_;
  Session::SingleRankScope* alone_ = nullptr;
  Session::ItemScope* progress_ = nullptr;
};

/// The cores that this rank may keep busy.
int cores_of_rank(const Communicator& ranks);

}  // namespace weft::io
