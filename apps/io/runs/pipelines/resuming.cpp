#include "runs/pipelines/resuming.hpp"

#include "runs/agreement.hpp"
#include "runs/checkpoints/resume.hpp"
#include "runs/pipelines/step_run.hpp"
#include "runs/records/output_record.hpp"

namespace weft::io {
namespace {

Report up_to_date_report(const Step& step) {
  return {.operation = step.operation->name, .step = step.name, .status = Status::up_to_date};
}

std::optional<Report> find_earlier_report(const RunContext& run, const std::vector<Step>& steps,
                                          std::size_t step) {
  if (keeps_records(run, steps[step])) return earlier_report(run, steps, step);
  bool is_read = false;
  for (std::size_t reader = step + 1; reader < steps.size(); ++reader) {
    if (std::ranges::count(steps[reader].links, step, &Link::step) == 0) continue;
    if (!find_earlier_report(run, steps, reader)) return std::nullopt;
    is_read = true;
  }
  if (!is_read) return std::nullopt;
  return up_to_date_report(steps[step]);
}

}  // namespace

std::optional<Report> report_if_up_to_date(const RunContext& run, const std::vector<Step>& steps,
                                           std::size_t step, Communicator& ranks) {
  if (!run.controls.resumes) return std::nullopt;
  std::optional<Report> report;
  if (ranks.rank() == 0) report = find_earlier_report(run, steps, step);
  if (report) add_provenance(run, steps, step, *report);
  if (!rank_0_value(ranks, report.has_value()) || report) return report;
  return up_to_date_report(steps[step]);
}

std::optional<std::vector<Report>> reports_if_up_to_date(const RunContext& run,
                                                         const std::vector<Step>& steps) {
  std::vector<Report> reports;
  SingleProcess alone;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    std::optional<Report> report = report_if_up_to_date(run, steps, step, alone);
    if (!report) return std::nullopt;
    reports.push_back(std::move(*report));
  }
  return reports;
}

void remove_leftovers(const std::vector<Step>& steps, formats::Leftovers& leftovers) {
  for (const Step& step : steps) {
    for (const std::filesystem::path& output : recorded_outputs(step)) leftovers.remove_for(output);
    if (const auto checkpoint = checkpoint_path(*step.operation, step.settings))
      leftovers.remove_for(*checkpoint);
  }
}

}  // namespace weft::io
