#include "runs/pipelines/step_run.hpp"

#include "runs/agreement.hpp"
#include "runs/checkpoints/changes.hpp"
#include "runs/options/path_text.hpp"
#include "runs/records/output_record.hpp"
#include "runs/records/repeating.hpp"

namespace weft::io {
namespace {

bool writes_folder(const Step& step) {
  return step.operation->bakes() && !step.written_keys().empty();
}

/// Whether --resume was given for a whole batch, pipeline or sweep, and this step's folder is its
/// own.
bool may_start_again(const RunContext& run, const Step& step) {
  return run.has_parts && run.controls.resumes && !step.continues_folder;
}

bool is_continued_later(const std::vector<Step>& steps, std::size_t step) {
  return writes_folder(steps[step]) &&
         std::ranges::any_of(std::span(steps).subspan(step + 1), [&](const Step& later) {
           return later.continues_folder && formats::real_path(later.path("output")) ==
                                                formats::real_path(steps[step].path("output"));
         });
}

Provenance provenance_of(const RunContext& run, const std::vector<Step>& steps, std::size_t step,
                         const Job& job, const Communicator& ranks) {
  // A run that is killed before its first checkpoint starts again, and so gives what an unbroken
  // run does. For an operation whose resumed runs differ, that is worth a minute of its work.
  constexpr double seconds_worth_repeating = 60;
  const Step& own = steps[step];
  Provenance provenance{.must_be_current = may_start_again(run, own) && writes_folder(own) &&
                                           !is_continued_later(steps, step),
                        .resumes_exactly = job.resumes_exactly()};
  // The items of a batch or a sweep are compared with each other, so none may mix two values.
  if (run.has_items && may_start_again(run, own) && !is_continued_later(steps, step))
    provenance.least_change = Change::free;
  if (run.has_items && writes_folder(own) && has_checkpoint(*own.operation) &&
      !provenance.resumes_exactly && !own.settings.is_given("checkpoint-every"))
    provenance.seconds_before_checkpoints = seconds_worth_repeating;
  if (ranks.rank() > 0) return provenance;
  if (writes_folder(own)) provenance.record = record_of_folder(run, steps, step);
  if (checkpoint_path(*own.operation, own.settings))
    provenance.inputs = input_digests(run, steps, step);
  return provenance;
}

/// Whether the folder holds the start of this very run, which was killed before it had a
/// checkpoint.
bool holds_own_start(const Step& step, const RunRecord& record) try {
  const std::filesystem::path folder = step.path("output");
  const auto options_and_inputs = [](const std::string& text) {
    const std::size_t start = std::min(text.find("\n["), text.size());
    return text.substr(start, text.find("\n[chosen]") - start);
  };
  return !std::filesystem::exists(folder / Checkpoint::file_name) &&
         options_and_inputs(formats::read_file(folder / record_name_in(folder))) ==
             options_and_inputs(record.text());
} catch (const InputError&) {
  return false;
}

}  // namespace

Options input_digests(const RunContext& run, const std::vector<Step>& steps, std::size_t step) {
  std::map<std::string, Value::List> digests;
  const auto add = [&](const std::string& option, const std::vector<StepInput>& inputs) {
    for (const InputRecord& input : describe_inputs(inputs, &run.fingerprints))
      digests[option].emplace_back(input.sha256);
  };
  for (const StepInput& input : inputs_of(steps, step)) add(input.option, {input});
  for (const Link& link : steps[step].links) {
    digests[link.to.name].emplace_back(steps[link.step].digest + '.' + link.from.name);
    add(link.to.name, all_inputs_of(steps, link.step));
  }
  return {digests.begin(), digests.end()};
}

void add_provenance(const RunContext& run, const std::vector<Step>& steps, std::size_t step,
                    Report& report) {
  if (!run.controls.has_report() && !run.controls.is_dry) return;
  report.options = recorded_options(steps, step, path_as_used);
  report.inputs =
      describe_inputs(inputs_of(steps, step), run.controls.is_dry ? nullptr : &run.fingerprints);
  for (const std::string& key : steps[step].written_keys())
    report.outputs.push_back(path_as_used(steps[step].path(key)));
}

void run_step(const RunContext& run, const std::vector<Step>& steps, std::size_t step, Job& job,
              const std::function<GivenInputs()>& make_inputs, KeptOutputs& kept, Report& report,
              Session& session) {
  const Step& own = steps[step];
  const OperationInfo& operation = *own.operation;
  Communicator& ranks = session.ranks();
  job.describe(report);
  if (ranks.rank() == 0) add_provenance(run, steps, step, report);
  const Provenance provenance = provenance_of(run, steps, step, job, ranks);
  std::optional<OutputRecorder> recorder;
  BeforeRenaming record;
  if (ranks.rank() == 0 && keeps_records(run, own)) {
    recorder.emplace(run, steps, step, session);
    record = [&](const auto& output, const auto& content) {
      recorder->record(output, content, report);
    };
  }

  Settings settings = own.settings;
  if (may_start_again(run, own) && writes_folder(own) &&
      rank_0_value(ranks, ranks.rank() == 0 && holds_own_start(own, provenance.record)))
    settings.replace(host_name(operation, "overwrite"), true);
  try {
    job.run(settings, make_inputs(), kept, provenance, record, report);
  } catch (const OutdatedCheckpoint& outdated) {
    if (!may_start_again(run, own)) throw;
    session.log(LogLevel::note,
                concat(formats::quote(tidy_path(own.path(own.written_keys().at(0)))),
                       " starts again, since ", outdated.change()));
    settings.replace(host_name(operation, "resume"), false);
    job.run(settings, make_inputs(), kept, provenance, record, report);
  }
  for (const auto& choice : job.choices()) {
    if (!report.options.empty() &&
        std::ranges::count(report.options, choice.first, &Options::value_type::first) == 0)
      report.options.push_back(choice);
  }
  if (recorder && writes_folder(own)) {
    const std::filesystem::path table = recorded_outputs(own)[0];
    recorder->record(table, table, report, job.curves());
  }
  if (recorder) recorder->record_step(report);
  report.status = Status::done;
  report.fraction = 1;
}

}  // namespace weft::io
