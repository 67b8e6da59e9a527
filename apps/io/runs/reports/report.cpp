#include "runs/reports/report.hpp"

#include <weft/options.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/json/json.hpp"
#include "runs/reports/readable.hpp"
#include "runs/reports/report_table.hpp"

namespace weft::io {
namespace {

/// The first metric and the live ones, or the first three if none is live; and then the memory.
std::vector<Metric> headline_metrics(const std::vector<Metric>& metrics) {
  const std::size_t leading = std::ranges::any_of(metrics, &Metric::is_live) ? 1 : 3;
  std::vector<Metric> chosen;
  for (const Metric& metric : metrics) {
    if (std::isnan(metric.value) || metric.is_detail || metric.name == "memory") continue;
    const bool is_part_of_time = metric.name.ends_with("_seconds");
    if (metric.is_live || (chosen.size() < leading && !is_part_of_time)) chosen.push_back(metric);
  }
  const auto memory = std::ranges::find(metrics, "memory", &Metric::name);
  if (memory != metrics.end()) chosen.push_back(*memory);
  return chosen;
}

/// What a dry run has found, as the end of a summary.
std::string planned_work(const Report& report) {
  std::vector<std::string> inputs(report.inputs.size());
  std::ranges::transform(report.inputs, inputs.begin(), &InputRecord::path);
  std::vector<std::string> parts;
  if (!inputs.empty()) parts.push_back("would read " + join(inputs));
  if (!report.outputs.empty()) parts.push_back("would write " + join(report.outputs));
  std::vector<std::string> memory;
  if (std::ranges::count(report.metrics, "memory", &Metric::name) == 0)
    memory.emplace_back("memory unknown");
  for (const Metric& metric : report.metrics) memory.push_back(describe_metric(metric));
  parts.push_back(join(memory));
  return join(parts, "; ");
}

}  // namespace

const char* word_for(Status status) {
  constexpr std::array names{"done",   "up to date",  "planned",
                             "failed", "interrupted", "out of time"};
  return names.at(static_cast<std::size_t>(status));
}

double Report::metric(const std::string& name) const {
  return Progress{.metrics = metrics}.metric(name);
}

void set_device_usage(Report& report, const Operation& operation) {
  const DeviceUsage usage = operation.device_usage();
  std::erase_if(report.metrics, [](const Metric& metric) { return metric.is_detail; });
  for (const Metric& metric : usage.metrics) {
    if (std::ranges::count(report.metrics, metric.name, &Metric::name) == 0)
      report.metrics.push_back(metric);
  }
  report.fallbacks = usage.fallbacks;
}

void add_to_totals(std::vector<Metric>& totals, const std::vector<Metric>& metrics) {
  totals.resize(metrics.size());
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    const double before = metrics[i].adds_up ? totals[i].value : 0;
    totals[i] = metrics[i];
    totals[i].value += before;
  }
}

std::string place_of(const Report& report) {
  return concat(report.operation, " on ", report.backend, ", ",
                report.ranks > 1 ? concat(report.ranks, " ranks of ") : "", report.threads,
                report.threads == 1 ? " thread" : " threads");
}

std::string summary(const Report& report) {
  std::string line;
  for (const auto& [key, value] : report.combination)
    line += concat(line.empty() ? "" : ", ", key, ' ', to_string(value));
  if (!line.empty()) line += ": ";
  if (!report.input.empty()) line += report.input + ": ";
  if (!report.error.empty()) return printable(abridge(line + report.error));
  if (report.status == Status::up_to_date)
    return printable(
        abridge(line + (report.step.empty() ? report.operation : report.step) + " is up to date"));
  line += place_of(report) + ": ";
  if (report.status == Status::planned) return printable(line + planned_work(report));
  line += readable_seconds(report.seconds);
  std::vector<std::string> metrics;
  for (const Metric& metric : headline_metrics(report.metrics))
    metrics.push_back(describe_metric(metric));
  if (!metrics.empty()) line += concat(" (", join(metrics), ')');
  return printable(abridge(line));
}

std::string to_json(const Report& report) {
  Options table = table_of(report);
  table.insert(table.begin(), {"version", WEFT_VERSION});
  return formats::format_indented(table);
}

std::string to_json(const std::vector<Report>& reports) {
  double seconds = 0;
  Value::List runs;
  for (const Report& report : reports) {
    if (report.status != Status::up_to_date) seconds += report.seconds;
    runs.emplace_back(table_of(report));
  }
  return formats::format_indented(
      Options{{"version", WEFT_VERSION}, {"seconds", seconds}, {"runs", runs}});
}

Report& unfinished_report(std::vector<Report>& reports) {
  const auto running = std::ranges::find(reports, Status::interrupted, &Report::status);
  if (running != reports.end()) return *running;
  return reports.emplace_back(Report{.status = Status::interrupted, .fraction = 0});
}

void mark_failed(Report& report, const std::exception& failure) {
  report.status = Status::failed;
  report.error = failure.what();
  report.is_bad_input = dynamic_cast<const InputError*>(&failure) != nullptr;
}

}  // namespace weft::io
