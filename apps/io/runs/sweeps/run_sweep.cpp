#include "runs/sweeps/run_sweep.hpp"

#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>

#include "formats/svg/chart.hpp"
#include "runs/agreement.hpp"
#include "runs/batches/batch.hpp"
#include "runs/items/item_paths.hpp"
#include "runs/items/items.hpp"
#include "runs/options/path_text.hpp"
#include "runs/pipelines/resuming.hpp"
#include "runs/pipelines/run_steps.hpp"
#include "runs/records/repeating.hpp"
#include "runs/sweeps/sweep_curves.hpp"

namespace weft::io {
namespace {

/// The files at the top of a sweep's output. Only rank 0 writes them.
class SweepFiles {
 public:
  SweepFiles(const RunContext& run, const Sweep& sweep, Session& session)
      : run_(run),
        sweep_(sweep),
        session_(session),
        record_(sweep.folder() / record_name_in(sweep.folder())),
        table_file_(sweep.folder() / SweepTable::file_name),
        curves_(curve_ports_of(sweep)),
        table_(sweep) {}

  void add_to(PathUses& uses) const {
    uses.add_output(record_, "the sweep's record");
    uses.add_output(table_file_, "the sweep's table");
    for (const CurvePort& curves : curves_) uses.add_output(curves.chart, "the sweep's chart");
  }

  /// Throws InputError if one of the files is there, and no sweep has made it.
  void require_free() {
    const auto refuse_unless = [](bool is_own, const std::filesystem::path& file) {
      if (std::error_code ignored; is_own || !std::filesystem::exists(file, ignored)) return;
      throw InputError(
          concat("the sweep would replace ", formats::quote(file),
                 ", which no sweep has made; move that, or choose another folder with -o"));
    };
    const Request recorded{
        is_run_record(record_) ? std::optional(read_config(record_)) : std::nullopt, "", {}};
    if (Axes::are_in(recorded))
      recorded_combinations_ = Axes(recorded, FlaggedAxis::dropped).combinations();
    const std::string header = formats::read_start(table_file_, 1 << 16);
    refuse_unless(recorded_combinations_ > 0, record_);
    refuse_unless(header.substr(0, header.find('\n')).ends_with("folder,remark"), table_file_);
    for (const CurvePort& curves : curves_)
      refuse_unless(
          formats::Chart::maker_of(formats::read_start(curves.chart, 256)) == sweep_chart_maker,
          curves.chart);
    const formats::OutputFile write_check(table_file_);
  }

  /// The record comes first, so that a sweep that is killed can be traced and resumed from it.
  void write_record() {
    has_record_ = true;
    const std::filesystem::path& home = sweep_.folder();
    const Step& first = sweep_.first_task().steps[0];
    RunRecord record{.operation = first.name.empty() ? first.operation->name : "",
                     .options = sweep_.recorded_options(
                         [&](const auto& own) { return paths_for_config(home, own); })};
    name_own_folder(record, first);
    sweep_.for_each_distinct_task(
        [&](const Task& task) { add_recorded_inputs(run_, task.steps, home, record.inputs); });
    formats::OutputFile(record_).write(record.text());
  }

  /// The table of a long sweep is written now and then, unless it has rows of other runs too.
  void add(Index combination, const std::vector<Report>& reports) {
    constexpr double interval = 10;
    table_.add(combination, reports);
    const bool is_partial =
        run_.controls.shard || std::ranges::any_of(sweep_.axes().all(), [](const Axis& axis) {
          return axis.chosen.has_value();
        });
    if (!has_record_ || is_partial || since_writing_.seconds() < interval) return;
    write_table();
  }

  void write_results() {
    if (!table_.has_any_results() && !has_record_) return;
    if (formats::Leftovers leftovers; run_.controls.resumes && !run_.controls.shard) {
      for (const auto& file : {record_, table_file_}) leftovers.remove_for(file);
      for (const CurvePort& curves : curves_) leftovers.remove_for(curves.chart);
    }
    // If nothing has run, the sweep can differ from its record only by having fewer combinations.
    if (!has_record_ && recorded_combinations_ != sweep_.size()) write_record();
    std::vector<std::string> written;
    if (write_table()) written.push_back(tidy_path(table_file_));
    for (const CurvePort& curves : curves_) {
      const std::string chart = draw_curves(sweep_, table_, curves, session_);
      if (chart.empty()) continue;
      formats::OutputFile(curves.chart).write(chart);
      written.push_back(tidy_path(curves.chart));
    }
    if (!written.empty()) session_.status("wrote " + printable(join(written, " and ")));
  }

 private:
  /// An earlier sweep's results are worth more than a table with no figures.
  bool write_table() {
    if (std::error_code ignored;
        !table_.has_any_results() && std::filesystem::exists(table_file_, ignored))
      return false;
    formats::OutputFile(table_file_).write([&](const formats::Sink& sink) { table_.write(sink); });
    since_writing_ = {};
    return true;
  }

  const RunContext& run_;
  const Sweep& sweep_;
  Session& session_;
  std::filesystem::path record_, table_file_;
  std::vector<CurvePort> curves_;
  SweepTable table_;
  Stopwatch since_writing_;
  bool has_record_ = false;  // Whether this run has written it.
  Index recorded_combinations_ = 0;
};

class SweepItems final : public Items {
 public:
  SweepItems(const RunContext& run, const Sweep& sweep, SweepFiles& files, bool writes_files,
             Session& session)
      : run_(run),
        inner_(run),
        sweep_(sweep),
        files_(files),
        writes_files_(writes_files),
        session_(session) {
    inner_.has_parts = inner_.needs_metrics = inner_.is_in_sweep = true;
    inner_.after_path_checks = nullptr;
    inner_.controls.shard.reset();
    inner_.controls.jobs.reset();
  }

  [[nodiscard]] TaskInfo info() const override {
    return {concat(label(), " on a sweep of ", sweep_.size(), " combinations, into ",
                   formats::quote(tidy_path(sweep_.folder()))),
            "combinations", sweep_.size()};
  }
  [[nodiscard]] bool is_chosen(Index combination) const override {
    return sweep_.axes().is_chosen(combination);
  }
  [[nodiscard]] std::string label() const override {
    return sweep_.first_task().steps.back().operation->name;
  }
  [[nodiscard]] std::string name(Index combination) const override {
    return sweep_.name(combination);
  }
  void mark(Index combination, Report& report) const override {
    report.combination = sweep_.axes().values(combination);
  }

  [[nodiscard]] std::optional<std::vector<Report>> earlier_reports(Index combination) override {
    return find_results(combination, !run_.controls.is_dry);
  }

  /// The reports of a combination whose results are complete and current.
  [[nodiscard]] std::optional<std::vector<Report>> find_results(Index combination,
                                                                bool tidies) const {
    const Task task = sweep_.task_for(combination);
    const std::filesystem::path record = task.folder.value_or("") / usual_record_name;
    if (has_own_record(task) && !stamp_of(record)) return std::nullopt;
    RunContext resuming = inner_;
    resuming.controls.resumes = true;
    const std::optional<Batch> batch = Batch::find(task.steps, inner_.controls);
    formats::Leftovers leftovers;
    if (tidies) leftovers.remove_for(record);
    std::vector<Report> all;
    for (Index i = 0; i < (batch ? batch->size() : 1); ++i) {
      const std::vector<Step> steps = batch ? batch->steps_for(i) : task.steps;
      if (tidies) remove_leftovers(steps, leftovers);
      auto reports = reports_if_up_to_date(resuming, steps);
      if (!reports) return std::nullopt;
      for (Report& report : *reports) {
        if (batch) report.input = tidy_path(batch->file(i));
        all.push_back(std::move(report));
      }
    }
    return all;
  }

  void check() override {
    PathUses shared(run_.registry, run_.whole, run_.controls);
    files_.add_to(shared);
    require_separate_paths(
        shared, sweep_.size(),
        [&](Index combination) { return sweep_.task_for(combination).steps; },
        [&](const std::vector<Step>& steps, const PathUses& uses) {
          if (!Batch::is_in(steps, inner_.controls)) uses.require_inputs_to_exist();
        });
    sweep_.for_each_distinct_task([&](const Task& task) {
      for (const Step& step : task.steps) {
        const auto& backend = step.settings.value("backend").get<std::string>();
        const std::string& family = run_.registry.choose(step.operation->name, backend).family();
        uses_device_ |= !family.empty() && family != "cpu";
      }
    });
  }

  void run_pending(ItemQueue& queue) override {
    if (writes_files_) files_.write_record();
    barrier(queue.all_ranks());
    int jobs = run_.controls.jobs.value_or(1);
    if (jobs > 1 && uses_device_) {
      session_.log(LogLevel::note,
                   "the combinations take turns, since they may run on a GPU; to run them side by "
                   "side, name a backend for the CPU");
      jobs = 1;
    }
    // The share of the threads does not depend on what is left to do, so neither do the results.
    const int threads = jobs > 1 ? std::max(cores_of_rank(queue.all_ranks()) / jobs, 1) : 0;
    const auto runner_for = [&](Session& session) {
      return [this, &session, threads](Index combination, std::vector<Report>& reports) {
        run_combination(combination, threads, session, reports);
      };
    };
    if (const Index count = std::min<Index>(jobs, std::ssize(queue.pending()));
        count > 1 && !run_.controls.is_dry) {
      const std::vector<Index> all = queue.pending();
      queue.run_side_by_side({.count = static_cast<int>(count), .keep_order = false}, all,
                             runner_for);
    }
    queue.run_in_turn(runner_for(session_));
  }

 private:
  /// `threads` is for the steps that have no number of their own, unless it is 0.
  void run_combination(Index combination, int threads, Session& session,
                       std::vector<Report>& reports) const {
    Task task = sweep_.task_for(combination);
    for (Step& step : task.steps) {
      const auto& backend = step.settings.value("backend").get<std::string>();
      if (threads > 0 && step.settings.value("threads") == Value(0) &&
          run_.registry.choose(step.operation->name, backend).has_threads())
        step.settings.replace("threads", threads);
    }
    std::map<Index, std::vector<Report>> by_file;
    const auto collect = [&] {
      for (auto& [file, own] : by_file) std::ranges::move(own, std::back_inserter(reports));
    };
    try {
      run_task(inner_, task, session,
               [&](Index file, std::vector<Report> own) { by_file[file] = std::move(own); });
    } catch (...) {
      collect();
      throw;
    }
    collect();
  }

  const RunContext& run_;
  RunContext inner_;  // For each combination.
  const Sweep& sweep_;
  SweepFiles& files_;
  bool writes_files_;
  Session& session_;
  bool uses_device_ = false;
};

}  // namespace

void run_sweep(const RunContext& run, const Sweep& sweep, Session& session,
               const ReportSink& sink) {
  Communicator& ranks = session.ranks();
  if (ranks.ranks() > 1) agree_on_value(ranks, "their sweeps", sweep.axes().as_table());
  const std::vector<Step>& steps = sweep.first_task().steps;
  const bool is_retry = is_retry_in(sweep.folder(), Batch::find(steps, run.controls));
  if (is_retry)
    session.log(LogLevel::note,
                "one file leaves the sweep's table as it is; --resume brings that up to date");
  const bool writes = ranks.rank() == 0 && !run.controls.is_dry && !is_retry;
  SweepFiles files(run, sweep, session);
  if (ranks.rank() == 0) files.require_free();
  SweepItems items(run, sweep, files, writes, session);
  std::vector<bool> has_run(sweep.size());
  const ReportSink tabulating = [&](Index combination, std::vector<Report> reports) {
    has_run[combination] = true;
    if (writes) files.add(combination, reports);
    sink(combination, std::move(reports));
  };
  const auto write_results = [&] {
    if (!writes) return;
    const StopScope unstoppable({});
    const GracePeriod for_the_disk(GracePeriod::Length::unlimited);
    for (Index other = 0; other < sweep.size(); ++other) {
      if (has_run[other]) continue;
      if (const auto reports = items.find_results(other, false)) files.add(other, *reports);
    }
    files.write_results();
  };
  ItemQueue(items, run, session, tabulating).run_all(write_results);
}

}  // namespace weft::io
