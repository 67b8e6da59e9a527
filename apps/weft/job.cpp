#include "job.hpp"

#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>

#include <iomanip>
#include <iostream>
#include <list>
#include <optional>

#include "bake.hpp"
#include "common/agreement.hpp"
#include "json.hpp"
#include "named_files.hpp"
#include "ports.hpp"
#include "result.hpp"

namespace weft::cli {
namespace {

/// Fills in the report's time and metrics, and the results.
void run_timed(Operation& operation, Index repeats, Communicator& ranks, std::list<Result>& results,
               Report& report, Console& console) {
  std::vector<double> seconds;
  for (Index repeat = 0; repeat < repeats; ++repeat) {
    const auto show = [&](const Progress& progress) {
      console.progress(
          report.operation,
          (static_cast<double>(repeat) + progress.fraction) / static_cast<double>(repeats),
          progress.metrics);
    };
    barrier(ranks);
    const Stopwatch stopwatch;
    report.metrics = operation.run(show).metrics;
    for (Result& result : results) result.collect(operation);
    seconds.push_back(stopwatch.seconds());
  }
  barrier(ranks);  // Nothing is written unless every rank has come this far.
  report.seconds = median(seconds);
}

/// Their paths are rank 0's concern, but the form and the format decide what the ranks exchange.
void agree_on_outputs(Communicator& ranks, const std::vector<Output>& outputs) {
  Options formats;
  for (const Output& output : outputs) {
    formats.emplace_back(output.port.name, static_cast<int>(output.format));
  }
  agree_on_value(ranks, "their outputs or the outputs' formats", formats);
}

void print_summary(const Report& report) {
  std::cout << report.operation << " on " << report.backend << ", ";
  if (report.ranks > 1) std::cout << report.ranks << " ranks of ";
  std::cout << report.threads << (report.threads == 1 ? " thread: " : " threads: ")
            << std::setprecision(3) << report.seconds << " s";
  for (const Metric& metric : report.metrics) std::cout << ", " << describe_metric(metric);
  std::cout << '\n';
}

void run_once(Operation& instance, const OperationInfo& operation, const Settings& settings,
              Communicator& ranks, Report& report, Console& console) {
  const std::vector<Output> outputs = choose_outputs(operation, settings, instance);
  agree_on_outputs(ranks, outputs);
  const auto paging = ranks.ranks() > 1 ? formats::Paging::on_demand : formats::Paging::at_once;
  const auto inputs = bind_inputs(operation, settings, paging, instance, console);
  // Destroyed in the reverse of their making, so that a folder they share is left empty in time.
  std::list<Result> results;
  for (const Output& output : outputs) results.emplace_front(output, ranks);
  run_timed(instance, settings.value("repeat").get<Index>(), ranks, results, report, console);
  console.flush();
  for (Result& result : results) result.write(console);
}

}  // namespace

void run_job(const Registry& registry, const OperationInfo& operation, const Settings& settings,
             Console& console) {
  Placement placement = registry.place(operation.name, placement_from(settings));
  placement.log = console.logger();
  Communicator& ranks = *placement.communicator;
  Options options;
  for (const OptionInfo& option : operation.options) {
    options.emplace_back(option.name, settings.value(option.name));
  }
  agree_on_options(ranks, options);
  agree_on_value(ranks, "--repeat", settings.value("repeat"));
  const auto instance = registry.create(operation.name, options, placement);
  const NamedFiles meshes(operation, settings, *instance, ranks);

  std::optional<formats::OutputFile> report_file;
  if (const auto path = settings.path("report"); path && ranks.rank() == 0)
    report_file.emplace(*path);
  Report report{operation.name, placement.backend, placement.threads, ranks.ranks(), 0, {}};
  (operation.bakes() ? bake : run_once)(*instance, operation, settings, ranks, report, console);
  if (report_file) report_file->write(to_json(report));
  print_summary(report);
}

}  // namespace weft::cli
