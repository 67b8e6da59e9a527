#include "runs/pipelines/run_steps.hpp"

#include "runs/agreement.hpp"
#include "runs/batches/run_batch.hpp"
#include "runs/pipelines/collisions.hpp"
#include "runs/pipelines/dry_run.hpp"
#include "runs/pipelines/pipeline.hpp"
#include "runs/pipelines/resuming.hpp"
#include "runs/records/repeating.hpp"

namespace weft::io {
namespace {

void run_pass(const RunContext& run, const std::vector<Step>& steps, Session& session,
              std::vector<Report>& reports) {
  if (run.controls.is_dry) {
    rehearse_steps(run, steps, session, reports);
    for (const Report& report : std::span(reports).first(reports.size() - 1)) {
      if (!run.is_in_sweep) session.finished(report);
    }
    return;
  }
  if (formats::Leftovers leftovers; run.controls.resumes && session.ranks().rank() == 0)
    remove_leftovers(steps, leftovers);
  Pipeline pipeline(run, steps, session);
  if (steps.size() > 1) pipeline.check_outputs(steps);
  pipeline.choose_backends(steps);
  try {
    pipeline.run(steps, true, reports);
  } catch (const InputError& failure) {
    if (!pipeline.has_written()) throw;
    throw Error(failure.what());  // An InputError would promise that no file has changed.
  }
}

void run_once(const RunContext& run, const std::vector<Step>& steps, Session& session,
              const ReportSink& sink) {
  if (run.controls.shard)
    throw InputError("--shard divides a batch or a sweep, and this is neither; leave it out");
  if (!run.is_in_sweep) {
    PathUses uses(run.registry, run.whole, run.controls);
    uses.add_steps(steps);
    uses.require_no_collision();
    if (steps.size() > 1) uses.require_inputs_to_exist();
    run.after_path_checks();
  }
  std::vector<Report> reports;
  try {
    run_pass(run, steps, session, reports);
  } catch (...) {
    sink(0, std::move(reports));
    throw;
  }
  sink(0, std::move(reports));
}

}  // namespace

bool is_retry_in(const std::filesystem::path& folder, const std::optional<Batch>& batch) {
  return batch && batch->is_one_file() && is_run_record(folder / record_name_in(folder));
}

bool has_own_record(const Task& task) {
  const auto has_folder = [&](const Step& step) {
    return step.operation->bakes() && step.settings.path("output") == task.folder;
  };
  return task.folder && std::ranges::none_of(task.steps, has_folder);
}

void run_task(RunContext run, const Task& task, Session& session, const ReportSink& sink) {
  const std::optional<Batch> batch = Batch::find(task.steps, run.controls);
  agree_on_value(
      session.ranks(), "their steps, or in being a batch",
      Value::List{task.steps.size(), batch.has_value(), run.controls.resumes, run.controls.is_dry});
  run.has_items = batch || run.is_in_sweep;
  run.has_parts = batch || task.folder || !task.steps[0].name.empty();

  // The record is written before the first output is, so that no output is ever without it.
  std::mutex record_mutex;
  bool has_record = false;
  if (task.folder && has_own_record(task) && !is_retry_in(*task.folder, batch) &&
      session.ranks().rank() == 0 && !run.controls.is_dry) {
    const std::filesystem::path file = *task.folder / record_name_in(*task.folder);
    if (run.controls.resumes) formats::Leftovers().remove_for(file);
    run.before_writing = [&, path = file,
                          text =
                              record_of_steps(run, task.steps, *task.folder, *task.folder).text()] {
      const std::scoped_lock lock(record_mutex);
      if (!has_record) formats::OutputFile(path).write(text);
      has_record = true;
    };
  }
  bool has_result = false;
  const ReportSink watching = [&](Index item, std::vector<Report> reports) {
    has_result |= !reports.empty() && reports.back().status == Status::up_to_date;
    sink(item, std::move(reports));
  };
  if (batch) {
    run_batch(run, *batch, session, watching);
  } else {
    run_once(run, task.steps, session, watching);
  }
  if (has_result && run.before_writing) run.before_writing();
}

}  // namespace weft::io
