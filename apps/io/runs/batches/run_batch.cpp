#include "runs/batches/run_batch.hpp"

#include <weft/gather.hpp>

#include <algorithm>
#include <list>

#include "runs/agreement.hpp"
#include "runs/batches/plan.hpp"
#include "runs/checkpoints/resume.hpp"
#include "runs/items/item_paths.hpp"
#include "runs/items/items.hpp"
#include "runs/options/path_text.hpp"
#include "runs/pipelines/dry_run.hpp"
#include "runs/pipelines/resuming.hpp"
#include "runs/records/dependencies.hpp"

namespace weft::io {
namespace {

/// Keeps the outputs' folders, which a worker whose file fails would remove under the others.
std::list<formats::OutputFile> hold_folders(const std::vector<Step>& steps) {
  std::list<formats::OutputFile> outputs;
  for (const Step& step : steps) {
    if (step.operation->bakes()) continue;
    for (const std::string& key : step.written_keys()) outputs.emplace_front(step.path(key));
  }
  return outputs;
}

class BatchItems final : public Items {
 public:
  BatchItems(const RunContext& run, const Batch& batch, Session& session)
      : run_(run), batch_(batch), session_(session), first_steps_(batch.steps_for(0)) {
    const auto resumes = [](const Step& step) {
      return step.operation->bakes() && asks_to_resume(*step.operation, step.settings);
    };
    inherits_options_ = !run.is_in_sweep && std::ranges::any_of(first_steps_, resumes);
  }

  [[nodiscard]] TaskInfo info() const override {
    return {concat(label(), " on a batch of ", batch_.size(), " files"), "files", batch_.size()};
  }
  [[nodiscard]] std::string label() const override { return first_steps_.back().operation->name; }
  [[nodiscard]] std::string name(Index file) const override {
    return formats::quote(batch_.file(file));
  }
  void mark(Index file, Report& report) const override {
    report.input = tidy_path(batch_.file(file));
  }

  [[nodiscard]] std::optional<std::vector<Report>> earlier_reports(Index file) override try {
    const std::vector<Step> steps = steps_for(file);
    if (!run_.controls.is_dry) remove_leftovers(steps, leftovers_);
    return reports_if_up_to_date(run_, steps);
  } catch (const InputError&) {
    return std::nullopt;  // The file fails when its turn comes.
  }

  void check() override {
    const PathUses shared(run_.registry, run_.whole, run_.controls);
    require_separate_paths(shared, batch_.size(),
                           [&](Index file) { return batch_.steps_for(file); });
    PathUses uses = shared;
    uses.add_steps(batch_.shared_steps());
    uses.require_inputs_to_exist();
  }

  void run_pending(ItemQueue& queue) override {
    const std::vector<Index>& files = queue.pending();
    Pipeline pipeline(run_, first_steps_, session_);
    if (!files.empty()) pipeline.check_outputs(batch_.steps_for(files[0]));
    barrier(queue.all_ranks());
    if (files.empty()) return;
    if (run_.controls.is_dry) {
      queue.run_in_turn([&](Index file, auto& reports) {
        rehearse_steps(run_, steps_for(file), session_, reports);
      });
      return;
    }

    const BatchSample sample = sample_of(batch_, files);
    pipeline.choose_backends(batch_.steps_for(sample.file), sample.times);
    for (const auto& job : pipeline.jobs()) backends_.push_back(job->placement().backend);
    if (const BatchPlan plan = plan_batch(pipeline, batch_, files, run_.controls.jobs);
        plan.workers.count > 1) {
      const auto folders = hold_folders(batch_.steps_for(files[0]));
      const int threads =
          plan.workers.share_a_device ? 0 : std::max(plan.threads / plan.workers.count, 1);
      queue.run_side_by_side(plan.workers, plan.files,
                             [&](Session& worker) { return runner_for(worker, threads); });
    }
    queue.run_in_turn(
        [&](Index file, auto& reports) { run_file(pipeline, session_, file, 0, reports); });
  }

 private:
  /// `threads` replaces the user's number, unless it is 0.
  [[nodiscard]] std::vector<Step> steps_for(Index file, int threads = 0) const {
    std::vector<Step> steps = batch_.steps_for(file);
    for (std::size_t i = 0; i < steps.size(); ++i) {
      Step& step = steps[i];
      if (inherits_options_) {
        in_step(step.name, [&] {
          if (!step.continues_folder) inherit_stored_options(*step.operation, step.settings);
        });
        step.digest = options_digest(step, steps);
      }
      if (threads > 0) step.settings.replace("threads", threads);
    }
    return steps;
  }

  /// `auto` has chosen once for the whole batch.
  [[nodiscard]] std::shared_ptr<Pipeline> make_pipeline(std::vector<Step> steps,
                                                        Session& session) const {
    for (std::size_t i = 0; i < steps.size(); ++i)
      steps[i].settings.replace("backend", backends_[i]);
    const std::unique_lock device = session.lock_device();
    return std::make_shared<Pipeline>(run_, steps, session);
  }

  ItemRunner runner_for(Session& worker, int threads) const {
    std::vector<Step> steps = first_steps_;
    for (Step& step : steps) {
      if (threads > 0) step.settings.replace("threads", threads);
    }
    return [this, &worker, threads, pipeline = make_pipeline(steps, worker)](
               Index file, auto& reports) { run_file(*pipeline, worker, file, threads, reports); };
  }

  /// Each checkpoint that a batch resumes has options of its own, and so needs operations of its
  /// own.
  void run_file(Pipeline& pipeline, Session& session, Index file, int threads,
                std::vector<Report>& reports) const {
    const std::vector<Step> steps = steps_for(file, threads);
    (inherits_options_ ? *make_pipeline(steps, session) : pipeline).run(steps, false, reports);
  }

  const RunContext& run_;
  const Batch& batch_;
  Session& session_;
  std::vector<Step> first_steps_;
  bool inherits_options_;
  std::vector<std::string> backends_;  // For each step.
  formats::Leftovers leftovers_;
};

}  // namespace

void run_batch(const RunContext& run, const Batch& batch, Session& session,
               const ReportSink& sink) {
  if (session.ranks().ranks() > 1)
    agree_on_value(session.ranks(), "the files of the batch", batch.digest());
  BatchItems items(run, batch, session);
  bool has_note = false;
  const bool is_first_rank = session.ranks().rank() == 0;
  const ReportSink noting = [&](Index file, std::vector<Report> reports) {
    const bool is_made =
        reports.back().status == Status::done || reports.back().status == Status::up_to_date;
    if (is_first_rank && is_made && !run.controls.is_dry && !std::exchange(has_note, true))
      batch.remember_pattern();
    sink(file, std::move(reports));
  };
  ItemQueue(items, run, session, noting).run_all();
}

}  // namespace weft::io
