#include "job.hpp"

#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>

#include <iomanip>
#include <iostream>
#include <list>
#include <optional>

#include "formats/image_file.hpp"
#include "json.hpp"

namespace weft::cli {
namespace {

/// An output that the user wants. Rank 0 gets it whole.
struct Result {
  std::string port;
  std::filesystem::path path;
  Tensor whole{};
  std::vector<std::byte> storage{};
};

/// The files that a job writes, all proved writable before it starts.
class Files {
 public:
  Files(const std::vector<Result>& results, const std::optional<std::filesystem::path>& report) {
    for (const Result& result : results) images_.emplace_front(result, result.path);
    if (report) report_.emplace(*report);
  }

  void write(const Report& report, Console& console) const {
    for (const auto& [result, output] : images_) {
      if (!result.whole) throw Error(concat("the operation gave no '", result.port, "'"));
      const std::string content = output.encode(result.whole, console.warner());
      Console::check_interrupt();
      output.file().write(content);
      console.flush();
      std::cout << "wrote " << result.path.lexically_normal().string() << '\n';
    }
    if (report_) report_->write(to_json(report));
  }

 private:
  // Destroyed in the reverse of their making, so that a folder they share is left empty in time.
  std::list<std::pair<const Result&, formats::ImageOutput>> images_;
  std::optional<formats::OutputFile> report_;
};

/// An image may replace an input, but nothing may replace another output, nor a report anything.
std::vector<Result> wanted_results(const OperationInfo& operation, const Settings& settings) {
  const auto identity = [](const std::filesystem::path& path) {
    return std::filesystem::absolute(path).lexically_normal();
  };
  const auto report = settings.path("report");
  std::vector<Result> results;
  for (const PortInfo& port : operation.ports) {
    const auto path = settings.path(port.name);
    if (!path) continue;
    bool is_taken = report && identity(*report) == identity(*path);
    if (port.role == PortRole::output) {
      for (const Result& other : results) is_taken |= identity(other.path) == identity(*path);
      results.push_back({port.name, *path});
    }
    if (is_taken)
      throw InputError(concat(formats::quote(*path), " is named for two purposes; rename one"));
  }
  return results;
}

/// Returns the images, which must outlive the runs.
std::vector<formats::Image> bind_inputs(const OperationInfo& info, const Settings& settings,
                                        Operation& operation, Console& console) {
  std::vector<formats::Image> images;
  for (const PortInfo& port : info.ports) {
    const auto path = port.role != PortRole::output ? settings.path(port.name) : std::nullopt;
    if (!path) continue;
    operation.port(port.name) =
        images.emplace_back(formats::read_image(*path, console.warner())).pixels;
    Console::check_interrupt();
  }
  return images;
}

/// Fills in the report's time and metrics, and the results.
void run_timed(Operation& operation, Index repeats, Communicator& ranks,
               std::vector<Result>& results, Report& report, Console& console) {
  std::vector<double> seconds;
  for (Index repeat = 0; repeat < repeats; ++repeat) {
    const auto show = [&](const Progress& progress) {
      console.progress(report.operation, (static_cast<double>(repeat) + progress.fraction) /
                                             static_cast<double>(repeats));
    };
    barrier(ranks);
    const Stopwatch stopwatch;
    report.metrics = operation.run(show).metrics;
    for (Result& result : results)
      result.whole = gather(ranks, operation.port(result.port), result.storage);
    seconds.push_back(stopwatch.seconds());
  }
  barrier(ranks);  // Nothing is written unless every rank has come this far.
  report.seconds = median(seconds);
}

void print_summary(const Report& report) {
  std::cout << report.operation << " on " << report.backend << ", ";
  if (report.ranks > 1) std::cout << report.ranks << " ranks of ";
  std::cout << report.threads << (report.threads == 1 ? " thread: " : " threads: ")
            << std::setprecision(3) << report.seconds << " s";
  for (const auto& [name, value] : report.metrics) {
    std::cout << ", " << name << ' ' << std::setprecision(is_count(value) ? 16 : 3) << value;
  }
  std::cout << '\n';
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
  const auto instance = registry.create(operation.name, options, placement);

  const auto inputs = bind_inputs(operation, settings, *instance, console);
  std::vector<Result> results = wanted_results(operation, settings);
  std::optional<Files> files;
  if (ranks.rank() == 0) files.emplace(results, settings.path("report"));

  Report report{operation.name, placement.backend, placement.threads, ranks.ranks(), 0, {}};
  run_timed(*instance, settings.value("repeat").get<Index>(), ranks, results, report, console);
  console.flush();
  if (files) files->write(report, console);
  print_summary(report);
}

}  // namespace weft::cli
