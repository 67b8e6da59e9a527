#include "runs/pipelines/pipeline.hpp"

#include <weft/gather.hpp>

#include <iomanip>
#include <iostream>

#include "runs/pipelines/batch.hpp"
#include "runs/pipelines/collisions.hpp"
#include "runs/agreement.hpp"
#include "formats/image/image_array.hpp"
#include "runs/jobs/job.hpp"
#include "runs/checkpoints/resume.hpp"

namespace weft::cli {
namespace {

std::string summary_of(const Report& report) {
  std::string line = concat(
      report.operation, " on ", report.backend, ", ",
      report.ranks > 1 ? concat(report.ranks, " ranks of ") : "", report.threads,
      report.threads == 1 ? " thread: " : " threads: ", std::setprecision(3), report.seconds, " s");
  for (const Metric& metric : report.metrics) line += ", " + describe_metric(metric);
  return formats::printable(line) + '\n';
}

class Pipeline {
 public:
  Pipeline(const Registry& registry, const std::vector<Step>& steps, Console& console) {
    for (const Step& step : steps) {
      Console::check_interrupt();
      jobs_.push_back(within(step.name, [&] {
        return std::make_unique<Job>(registry, *step.operation, step.settings, console);
      }));
    }
  }

  /// So that a late step's mistake costs no time.
  void check_outputs(const std::vector<Step>& steps) {
    for (std::size_t i = 0; i < steps.size(); ++i)
      within(steps[i].name, [&] { jobs_[i]->check_outputs(steps[i].settings); });
  }

  /// The same steps, perhaps with other files. In the last run, each gives back its memory.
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
      reports.push_back(within(steps[i].name, [&] {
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
      if (is_last && i + 1 < steps.size()) std::cout << summary_of(reports.back());
    }
    return reports;
  }

  [[nodiscard]] bool has_written() const { return has_written_; }

 private:
  bool has_written_ = false;
  std::vector<std::unique_ptr<Job>> jobs_;
};

/// Every rank's text, on rank 0.
std::vector<std::string> gather_texts(Communicator& ranks, const std::string& own) {
  std::vector<std::string> all{own};
  const std::vector<std::size_t> sizes = all_gather(ranks, own.size());
  if (ranks.rank() > 0) ranks.exchange(std::as_bytes(std::span(own)), 0, {}, Communicator::nobody);
  for (int rank = 1; rank < ranks.ranks() && ranks.rank() == 0; ++rank)
    ranks.exchange({}, Communicator::nobody,
                   std::as_writable_bytes(std::span(all.emplace_back(sizes[rank], ' '))), rank);
  return all;
}

/// Each folder that a batch resumes has options of its own, and so needs operations of its own.
std::vector<Report> run_resumed(const Registry& registry, std::vector<Step> steps,
                                Console& console) {
  for (Step& step : steps)
    within(step.name, [&] { inherit_stored_options(*step.operation, step.settings); });
  return Pipeline(registry, steps, console).run(steps, false);
}

/// Ranks take the files in turn, and each works alone.
int run_batch(const Registry& registry, const std::vector<Step>& steps, const Batch& batch,
              std::vector<Report>& reports, Console& console) {
  Communicator& ranks = console.ranks();
  agree_on_value(ranks, "the files of the batch", batch.names());
  Console alone = console.alone();
  Pipeline pipeline(registry, steps, alone);
  if (ranks.rank() == 0) pipeline.check_outputs(batch.steps_for(0));
  barrier(ranks);
  const bool resumes = std::ranges::any_of(
      steps, [](const Step& step) { return asks_to_resume(*step.operation, step.settings); });
  std::array<Index, 2> failures{};  // Of runs, and of inputs.
  std::string unsaid;               // Only rank 0 has a stdout.
  for (Index i = ranks.rank(); i < batch.size(); i += ranks.ranks()) {
    const std::string file = batch.file(i).lexically_normal().string();
    alone.turn_to(formats::quote(batch.file(i)));
    try {
      for (Report& report : resumes ? run_resumed(registry, batch.steps_for(i), alone)
                                    : pipeline.run(batch.steps_for(i), false)) {
        reports.emplace_back(report).input = file;
        unsaid += concat(formats::printable(file), ": ", summary_of(report));
      }
      if (ranks.rank() == 0) std::cout << std::exchange(unsaid, "");
    } catch (const Error& failure) {
      ++failures[dynamic_cast<const InputError*>(&failure) != nullptr ? 1 : 0];
      alone.complain(failure.what());
      reports.push_back({.input = file, .error = failure.what()});
    }
    Console::check_interrupt();
  }
  alone.flush();
  std::cout << join(gather_texts(ranks, unsaid), "");
  const auto of_ranks = all_gather(ranks, failures);
  failures = {};
  for (const auto& [runs, inputs] : of_ranks) failures = {failures[0] + runs, failures[1] + inputs};
  const Index failed = failures[0] + failures[1];
  std::cout << batch.size() - failed << " of " << batch.size() << " files done";
  std::cout << (failed > 0 ? concat(", and ", failed, " failed\n") : "\n");
  return failures[0] > 0 ? 1 : failed > 0 ? 2 : 0;
}

void check_paths(const Registry& registry, const std::vector<Step>& steps,
                 const std::optional<Batch>& batch, const Settings& whole) {
  PathUses uses(registry, whole);
  if (!batch) uses.add_steps(steps);
  for (Index i = 0; batch && i < batch->size(); ++i) {
    Console::check_interrupt();
    uses.add_steps(batch->steps_for(i));
  }
  uses.require_no_collision();
  if (!batch && steps.size() > 1) uses.require_inputs_to_exist();
}

}  // namespace

int run_steps(const Registry& registry, const std::vector<Step>& steps, const Settings& whole,
              Console& console) {
  Communicator& ranks = console.ranks();
  const std::optional<Batch> batch = Batch::find(steps);
  agree_on_value(ranks, "their steps, or in being a batch",
                 Value::List{steps.size(), batch.has_value()});
  check_paths(registry, steps, batch, whole);
  std::optional<Pipeline> pipeline;
  if (!batch) pipeline.emplace(registry, steps, console);
  std::optional<formats::OutputFile> report_file;
  if (const auto report = whole.path("report"); report && ranks.rank() == 0)
    report_file.emplace(*report);

  std::vector<Report> reports;
  int status = 0;
  if (batch) {
    status = run_batch(registry, steps, *batch, reports, console);
    const std::string all = merge_runs(gather_texts(ranks, to_json(reports)));
    if (report_file) report_file->write(all);
  } else if (pipeline) {
    if (steps.size() > 1) pipeline->check_outputs(steps);
    try {
      reports = pipeline->run(steps, true);
    } catch (const InputError& failure) {
      if (!pipeline->has_written()) throw;
      throw Error(failure.what());  // A refusal would say that no file has been touched.
    }
    if (report_file)
      report_file->write(steps[0].name.empty() ? to_json(reports[0]) : to_json(reports));
    std::cout << summary_of(reports.back());
  }
  return status;
}

}  // namespace weft::cli
