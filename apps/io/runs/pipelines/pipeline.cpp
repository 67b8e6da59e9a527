#include "runs/pipelines/pipeline.hpp"

#include <weft/gather.hpp>

#include "image/image_array.hpp"
#include "runs/agreement.hpp"
#include "runs/checkpoints/resume.hpp"
#include "runs/jobs/job.hpp"
#include "runs/pipelines/batch.hpp"
#include "runs/pipelines/collisions.hpp"
#include "runs/report.hpp"

namespace weft::io {
namespace {

class Pipeline {
 public:
  Pipeline(const Registry& registry, const std::vector<Step>& steps, Session& session)
      : session_(session) {
    for (const Step& step : steps) {
      check_stop();
      jobs_.push_back(in_step(step.name, [&] {
        return std::make_unique<Job>(registry, *step.operation, step.settings, session);
      }));
    }
  }

  /// Checks every step's outputs first, so that a mistake in a late step costs no time.
  void check_outputs(const std::vector<Step>& steps) {
    for (std::size_t i = 0; i < steps.size(); ++i)
      in_step(steps[i].name, [&] { jobs_[i]->check_outputs(steps[i].settings); });
  }

  /// `steps` may name other files than before. With `is_last`, each step frees its memory when it
  /// ends.
  std::vector<Report> run(const std::vector<Step>& steps, bool is_last) {
    std::vector<InMemory> outputs(steps.size());
    std::vector<std::size_t> last_reader(steps.size());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      for (const Link& link : steps[i].links) {
        outputs[link.step][link.from.name];
        last_reader[link.step] = i;
      }
    }
    std::vector<Report> reports;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      reports.push_back(in_step(steps[i].name, [&] {
        InMemory inputs;
        const formats::FileOptions options = jobs_[i]->file_options(steps[i].settings);
        for (const Link& link : steps[i].links) {
          inputs[link.to.name] = prefixing_errors(concat("the input '", link.to.name, "': "), [&] {
            return formats::converted(outputs[link.step][link.from.name], link.from.kind,
                                      link.to.kind, options);
          });
        }
        return jobs_[i]->run(steps[i].settings, inputs, outputs[i]);
      }));
      reports.back().step = steps[i].name;
      has_written_ |= !steps[i].written_keys().empty();
      for (const Link& link : steps[i].links) {
        if (last_reader[link.step] == i) outputs[link.step].clear();
      }
      if (is_last) jobs_[i].reset();
      if (is_last && i + 1 < steps.size()) session_.finished(reports.back());
    }
    return reports;
  }

  [[nodiscard]] bool has_written() const { return has_written_; }

 private:
  Session& session_;
  bool has_written_ = false;
  std::vector<std::unique_ptr<Job>> jobs_;
};

/// Each folder that a batch resumes has options of its own, and so needs operations of its own.
std::vector<Report> run_resumed(const Registry& registry, std::vector<Step> steps,
                                Session& session) {
  for (Step& step : steps)
    in_step(step.name, [&] { inherit_stored_options(*step.operation, step.settings); });
  return Pipeline(registry, steps, session).run(steps, false);
}

/// The ranks take the files in turn, and each works alone. Returns this rank's reports.
std::vector<Report> run_own_files(const Registry& registry, const std::vector<Step>& steps,
                                  const Batch& batch, Session& session) {
  Communicator& ranks = session.ranks();
  Session::SingleRankScope alone(session);
  Pipeline pipeline(registry, steps, session);
  if (ranks.rank() == 0) pipeline.check_outputs(batch.steps_for(0));
  barrier(ranks);
  const bool resumes = std::ranges::any_of(
      steps, [](const Step& step) { return asks_to_resume(*step.operation, step.settings); });
  std::vector<Report> reports;
  for (Index i = ranks.rank(); i < batch.size(); i += ranks.ranks()) {
    alone.begin_file(formats::quote(batch.file(i)));
    std::vector<Report> of_file;
    try {
      of_file = resumes ? run_resumed(registry, batch.steps_for(i), session)
                        : pipeline.run(batch.steps_for(i), false);
    } catch (const Error& failure) {
      session.failed(failure.what());
      of_file.push_back({.error = failure.what(),
                         .is_bad_input = dynamic_cast<const InputError*>(&failure) != nullptr});
    }
    for (Report& report : of_file) {
      report.input = batch.file(i).lexically_normal().string();
      if (ranks.rank() == 0) session.finished(report);
      reports.push_back(std::move(report));
    }
    check_stop();
  }
  session.flush();
  return reports;
}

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
