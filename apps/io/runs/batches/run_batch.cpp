#include "runs/batches/run_batch.hpp"

#include <weft/gather.hpp>

#include <algorithm>
#include <limits>
#include <map>

#include "runs/agreement.hpp"
#include "runs/batches/workers.hpp"
#include "runs/checkpoints/resume.hpp"
#include "runs/pipelines/pipeline.hpp"
#include "runs/report.hpp"

namespace weft::io {
namespace {

/// Each folder that a batch resumes has options of its own, and so needs operations of its own.
std::vector<Report> run_resumed(const Registry& registry, std::vector<Step> steps,
                                Session& session) {
  for (Step& step : steps)
    in_step(step.name, [&] { inherit_stored_options(*step.operation, step.settings); });
  return Pipeline(registry, steps, session).run(steps, false);
}

/// Whether the steps can start again after a failure. They cannot if they read a pipe, or if one
/// output may have replaced an input before another output failed.
bool can_be_repeated(const std::vector<Step>& steps) {
  std::vector<std::filesystem::path> read;
  std::vector<std::filesystem::path> written;
  for (const Step& step : steps) {
    for (const std::string& key : step.read_keys()) {
      const std::filesystem::path path = step.settings.path(key).value_or("");
      if (std::error_code ignored; std::filesystem::is_other(path, ignored)) return false;
      read.push_back(formats::real_path(path));
    }
    for (const std::string& key : step.written_keys())
      written.push_back(formats::real_path(step.settings.path(key).value_or("")));
  }
  return (steps.size() == 1 && written.size() == 1) ||
         std::ranges::find_first_of(written, read) == written.end();
}

/// On the host, whole files on one thread each are faster than one file on all threads. A device
/// needs only a few workers to keep it busy, and each has its own memory there.
Workers plan_workers(const Pipeline& pipeline, const std::vector<Step>& steps, Index files) {
  constexpr Index most_for_a_device = 4;
  const bool bakes =
      std::ranges::any_of(steps, [](const Step& step) { return step.operation->bakes(); });
  if (bakes || !can_be_repeated(steps)) return {};
  int threads = std::numeric_limits<int>::max();
  bool shares_device = false;
  for (const auto& job : pipeline.jobs()) {
    threads = std::min(threads, job->host_threads());
    shares_device |= !job->runs_on_host();
  }
  const Index count = std::min({files, Index{threads}, shares_device ? most_for_a_device : files});
  return {static_cast<int>(count), threads, shares_device};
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

  std::map<Index, std::vector<Report>> done;
  const auto finish = [&](Index file, std::vector<Report> reports) {
    for (Report& report : reports) {
      report.input = batch.file(file).lexically_normal().string();
      if (!report.error.empty()) session.failed(report.error);
      if (ranks.rank() == 0) session.finished(report);
    }
    done[file] = std::move(reports);
  };
  if (const Workers workers = plan_workers(pipeline, batch.steps_for(0), std::ssize(files));
      workers.count > 1) {
    run_on_workers(workers, registry, batch, files, session, [&](Index file, FileResult result) {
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
             return resumes ? run_resumed(registry, batch.steps_for(file), session)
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
