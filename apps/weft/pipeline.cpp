#include "pipeline.hpp"

#include <weft/gather.hpp>

#include <iomanip>
#include <iostream>

#include "batch.hpp"
#include "common/agreement.hpp"
#include "formats/image_array.hpp"
#include "job.hpp"

namespace weft::cli {
namespace {

std::string summary_of(const Report& report) {
  std::string line = concat(
      report.operation, " on ", report.backend, ", ",
      report.ranks > 1 ? concat(report.ranks, " ranks of ") : "", report.threads,
      report.threads == 1 ? " thread: " : " threads: ", std::setprecision(3), report.seconds, " s");
  for (const Metric& metric : report.metrics) line += ", " + describe_metric(metric);
  return line + '\n';
}

class Pipeline {
 public:
  Pipeline(const Registry& registry, const std::vector<Step>& steps, Console& console)
      : console_(console) {
    for (const Step& step : steps) {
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
    for (const Step& step : steps) {
      for (const Link& link : step.links) outputs[link.step][link.from.name];
    }
    std::vector<Report> reports;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      reports.push_back(within(steps[i].name, [&] {
        InMemory inputs;
        for (const auto& [step, from, to] : steps[i].links) {
          const auto warn = [&, name = to.name](const std::string& message) {
            console_.log(LogLevel::warning, concat("the input '", name, "' ", message));
          };
          inputs[to.name] = formats::converted(outputs[step][from.name], from.kind, to.kind, warn);
        }
        return jobs_[i]->run(steps[i].settings, inputs, outputs[i]);
      }));
      reports.back().step = steps[i].name;
      if (is_last) jobs_[i].reset();
      if (is_last && i + 1 < steps.size()) std::cout << summary_of(reports.back());
    }
    return reports;
  }

 private:
  Console& console_;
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

/// Ranks take the files in turn, and each works alone.
int run_batch(const Registry& registry, const std::vector<Step>& steps, const Batch& batch,
              std::vector<Report>& reports, Console& console) {
  Communicator& ranks = console.ranks();
  agree_on_value(ranks, "the files of the batch", batch.names());
  Console alone = console.alone();
  Pipeline pipeline(registry, steps, alone);
  pipeline.check_outputs(batch.steps_for(0));
  std::array<Index, 2> failures{};  // Of runs, and of inputs.
  std::string unsaid;               // Only rank 0 has a stdout.
  for (Index i = ranks.rank(); i < batch.size(); i += ranks.ranks()) {
    const std::string file = batch.file(i).lexically_normal().string();
    alone.turn_to(formats::quote(batch.file(i)));
    try {
      for (Report& report : pipeline.run(batch.steps_for(i), false)) {
        reports.emplace_back(report).input = file;
        unsaid += concat(file, ": ", summary_of(report));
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

}  // namespace

int run_steps(const Registry& registry, const std::vector<Step>& steps,
              const std::optional<std::filesystem::path>& report, Console& console) {
  Communicator& ranks = console.ranks();
  const std::optional<Batch> batch = Batch::find(steps);
  agree_on_value(ranks, "their steps, or in being a batch",
                 Value::List{steps.size(), batch.has_value()});
  std::optional<Pipeline> pipeline;
  if (!batch) pipeline.emplace(registry, steps, console);
  std::optional<formats::OutputFile> report_file;
  if (report && ranks.rank() == 0) report_file.emplace(*report);

  std::vector<Report> reports;
  int status = 0;
  if (batch) {
    status = run_batch(registry, steps, *batch, reports, console);
    const std::string all = merge_runs(gather_texts(ranks, to_json(reports)));
    if (report_file) report_file->write(all);
  } else if (pipeline) {
    if (steps.size() > 1) {
      check_files(steps);
      pipeline->check_outputs(steps);
    }
    reports = pipeline->run(steps, true);
    if (report_file)
      report_file->write(steps[0].name.empty() ? to_json(reports[0]) : to_json(reports));
    std::cout << summary_of(reports.back());
  }
  return status;
}

}  // namespace weft::cli
