#include "runs/pipelines/dry_run.hpp"

#include "runs/checkpoints/changes.hpp"
#include "runs/pipelines/resuming.hpp"
#include "runs/pipelines/step_run.hpp"
#include "runs/records/dependencies.hpp"

namespace weft::io {
namespace {

/// Throws InputError if --resume would refuse the step's checkpoint.
void check_checkpoint(const RunContext& run, const std::vector<Step>& steps, std::size_t step,
                      Session& session) {
  const OperationInfo& operation = *steps[step].operation;
  const Settings& settings = steps[step].settings;
  if (run.has_parts || !asks_to_resume(operation, settings)) return;
  const std::filesystem::path file = checkpoint_path(operation, settings).value_or("");
  if (!std::filesystem::exists(file)) return;
  changes_since(Checkpoint::read(file, operation.name, session.ranks()), operation, settings,
                input_digests(run, steps, step), Change::midway, session.ranks());
}

void rehearse_step(const RunContext& run, const Step& step, bool has_inputs, Session& session,
                   Report& report) {
  Index memory = 0;
  Job job(run.registry, *step.operation, step.settings, session, [&](Index bytes) {
    memory = std::max(memory, bytes);
    if (step.operation->kind == Kind::transform) throw Error(Job::end_of_rehearsal);
  });
  job.check_outputs(step.settings);
  if (has_inputs && job.is_placed_by_size()) job.place(job.estimate(job.read_ahead(step.settings)));
  job.describe(report);
  if (!has_inputs) return;
  const double input_bytes = job.rehearse(step.settings);
  if (memory > 0) report.metrics.push_back({"memory", static_cast<double>(memory)});
  if (input_bytes > 0) report.metrics.push_back({"input_memory", input_bytes});
}

}  // namespace

void rehearse_steps(const RunContext& run, const std::vector<Step>& steps, Session& session,
                    std::vector<Report>& reports) {
  std::vector<Step> planned;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    check_stop();
    const bool awaits_file = std::ranges::any_of(
        all_inputs_of(steps, i),
        [&](const StepInput& input) { return is_written_by(planned, input.path); });
    if (auto earlier = report_if_up_to_date(run, steps, i, session.ranks());
        earlier && !awaits_file) {
      reports.push_back(std::move(*earlier));
      continue;
    }
    Report& report = reports.emplace_back(
        Report{.step = steps[i].name, .status = Status::interrupted, .fraction = 0});
    add_provenance(run, steps, i, report);
    in_step(steps[i].name, [&] {
      check_checkpoint(run, steps, i, session);
      rehearse_step(run, steps[i], !awaits_file && steps[i].links.empty(), session, report);
    });
    report.status = Status::planned;
    planned.push_back(steps[i]);
  }
}

}  // namespace weft::io
