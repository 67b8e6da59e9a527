#include "runs/pipelines/run_steps.hpp"

#include "runs/agreement.hpp"
#include "runs/batches/run_batch.hpp"
#include "runs/pipelines/collisions.hpp"
#include "runs/pipelines/pipeline.hpp"
#include "runs/report.hpp"

namespace weft::io {
namespace {

void check_paths(const Registry& registry, const std::vector<Step>& steps,
                 const std::optional<Batch>& batch, const Settings& whole) {
  PathUses uses(registry, whole);
  if (!batch) uses.add_steps(steps);
  for (Index i = 0; batch && i < batch->size(); ++i) {
    check_stop();
    uses.add_steps(batch->steps_for(i));
  }
  uses.require_no_collision();
  if (!batch && steps.size() > 1) uses.require_inputs_to_exist();
}

}  // namespace

std::vector<Report> run_steps(const Registry& registry, const std::vector<Step>& steps,
                              const Settings& whole, Session& session) {
  Communicator& ranks = session.ranks();
  const std::optional<Batch> batch = Batch::find(steps);
  agree_on_value(ranks, "their steps, or in being a batch",
                 Value::List{steps.size(), batch.has_value()});
  check_paths(registry, steps, batch, whole);
  std::optional<Pipeline> pipeline;
  if (!batch) pipeline.emplace(registry, steps, session);
  std::optional<formats::OutputFile> report_file;
  if (const auto report = whole.path("report"); report && ranks.rank() == 0)
    report_file.emplace(*report);

  std::vector<Report> reports;
  if (batch) {
    reports = run_batch(registry, steps, *batch, session);
    if (report_file) report_file->write(to_json(reports));
  } else if (pipeline) {
    if (steps.size() > 1) pipeline->check_outputs(steps);
    pipeline->choose_backends(steps);
    try {
      reports = pipeline->run(steps, true);
    } catch (const InputError& failure) {
      if (!pipeline->has_written()) throw;
      throw Error(failure.what());  // An InputError would promise that no file has changed.
    }
    if (report_file)
      report_file->write(steps[0].name.empty() ? to_json(reports[0]) : to_json(reports));
    session.finished(reports.back());
  }
  return reports;
}

}  // namespace weft::io
