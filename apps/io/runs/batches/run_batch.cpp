#include "runs/batches/run_batch.hpp"

#include <weft/gather.hpp>

#include <algorithm>
#include <map>

#include "runs/agreement.hpp"
#include "runs/batches/plan.hpp"
#include "runs/checkpoints/resume.hpp"
#include "runs/pipelines/pipeline.hpp"
#include "runs/report.hpp"

namespace weft::io {
namespace {

/// Each folder that a batch resumes has options of its own, and so needs operations of its own.
std::vector<Report> run_resumed(const Registry& registry, std::vector<Step> steps,
                                double batch_size, Session& session) {
  for (Step& step : steps)
    in_step(step.name, [&] { inherit_stored_options(*step.operation, step.settings); });
  Pipeline pipeline(registry, steps, session);
  pipeline.choose_backends(steps, batch_size);
  return pipeline.run(steps, false);
}

/// The ranks take the files in turn, and each works alone. Returns this rank's reports.
std::vector<Report> run_own_files(const Registry& registry, const std::vector<Step>& steps,
                                  const Batch& batch, Session& session) {
  Communicator& ranks = session.ranks();
  std::vector<Index> files;
  for (Index i = ranks.rank(); i < batch.size(); i += ranks.ranks()) files.push_back(i);
  Session::SingleRankScope alone(session);
  Pipeline pipeline(registry, steps, session);
  if (ranks.rank() == 0) pipeline.check_outputs(batch.steps_for(0));
  barrier(ranks);
  const BatchSample sample = sample_of(batch, ranks.ranks());
  if (!files.empty()) pipeline.choose_backends(batch.steps_for(sample.file), sample.times);

  std::map<Index, std::vector<Report>> done;
  const auto finish = [&](Index file, std::vector<Report> reports) {
    for (Report& report : reports) {
      report.input = batch.file(file).lexically_normal().string();
      if (!report.error.empty()) session.failed(report.error);
      if (ranks.rank() == 0) session.finished(report);
    }
    done[file] = std::move(reports);
  };
  if (const auto [workers, shared] = plan_batch(pipeline, batch, files); workers.count > 1) {
    run_on_workers(workers, registry, batch, shared, session, [&](Index file, FileResult result) {
      alone.begin_file(formats::quote(batch.file(file)));
      for (const auto& message : result.messages) message(session);
      finish(file, std::move(result.reports));
    });
  }

  const bool resumes = std::ranges::any_of(
      steps, [](const Step& step) { return asks_to_resume(*step.operation, step.settings); });
  for (const Index file : files) {
    if (done.contains(file)) continue;
    alone.begin_file(formats::quote(batch.file(file)));
    finish(file, reports_or_failure([&] {
             return resumes ? run_resumed(registry, batch.steps_for(file), sample.times, session)
                            : pipeline.run(batch.steps_for(file), false);
           }));
    check_stop();
  }
  session.flush();
  std::vector<Report> all;
  for (const auto& [file, reports] : done) all.insert(all.end(), reports.begin(), reports.end());
  return all;
}

}  // namespace

std::vector<Report> run_batch(const Registry& registry, const std::vector<Step>& steps,
                              const Batch& batch, Session& session) {
  agree_on_value(session.ranks(), "the files of the batch", batch.names());
  const std::vector<Report> own = run_own_files(registry, steps, batch, session);
  std::vector<Report> all = gather_reports(session.ranks(), own);
  for (std::size_t i = own.size(); i < all.size(); ++i) session.finished(all[i]);
  const Index failed =
      std::ranges::count_if(all, [](const Report& report) { return !report.error.empty(); });
  session.status(concat(batch.size() - failed, " of ", batch.size(), " files done",
                        failed > 0 ? concat(", and ", failed, " failed") : ""));
  return all;
}

}  // namespace weft::io
