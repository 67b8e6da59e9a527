#include "job.hpp"

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <list>
#include <optional>
#include <set>

#include "formats/image_file.hpp"
#include "json.hpp"

namespace weft::cli {
namespace {

/// The files that a job writes, all proved writable before it starts.
class Outputs {
 public:
  Outputs(const OperationInfo& operation, const Settings& settings) {
    for (const PortInfo& port : operation.ports) {
      const auto path = port.role == PortRole::output ? settings.path(port.name) : std::nullopt;
      if (path) images_.emplace_front(port.name, claim(*path));
    }
    if (const auto path = settings.path("report")) report_.emplace(claim(*path));
  }

  void write(Operation& operation, const Report& report, Console& console) const {
    for (const auto& [port, file] : images_) {
      file.write(operation.port(port), console.warner());
      console.flush();
      std::cout << "wrote " << file.path().string() << '\n';
    }
    if (report_) report_->write(to_json(report));
  }

 private:
  std::filesystem::path claim(std::filesystem::path path) {
    if (!claimed_.insert(std::filesystem::absolute(path).lexically_normal()).second) {
      throw InputError(concat(formats::quote(path), " is named for two outputs; rename one"));
    }
    return path;
  }

  // Destroyed in the reverse of their making, so that a folder they share is left empty in time.
  std::set<std::filesystem::path> claimed_;
  std::list<std::pair<std::string, formats::ImageOutput>> images_;
  std::optional<formats::OutputFile> report_;
};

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

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Fills in the report's time and metrics.
void run_timed(Operation& operation, Index repeats, Report& report, Console& console) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> seconds;
  for (Index repeat = 0; repeat < repeats; ++repeat) {
    const auto show = [&](const Progress& progress) {
      console.progress(report.operation, (static_cast<double>(repeat) + progress.fraction) /
                                             static_cast<double>(repeats));
    };
    const Clock::time_point began = Clock::now();
    report.metrics = operation.run(show).metrics;
    seconds.push_back(std::chrono::duration<double>(Clock::now() - began).count());
  }
  report.seconds = median(seconds);
}

void print_summary(const Report& report) {
  std::cout << report.operation << " on " << report.backend << ", " << report.threads
            << (report.threads == 1 ? " thread: " : " threads: ") << std::setprecision(3)
            << report.seconds << " s";
  for (const auto& [name, value] : report.metrics) {
    std::cout << ", " << name << ' ' << std::setprecision(is_count(value) ? 16 : 3) << value;
  }
  std::cout << '\n';
}

}  // namespace

void run_job(const Registry& registry, const OperationInfo& operation, const Settings& settings,
             Console& console) {
  const Backend& backend =
      registry.choose(operation.name, settings.value("backend").get<std::string>());
  const auto threads = static_cast<int>(settings.value("threads").get<Index>());
  Options options;
  for (const OptionInfo& option : operation.options) {
    options.emplace_back(option.name, settings.value(option.name));
  }
  const auto instance =
      registry.create(operation.name, options,
                      {.backend = backend.name(), .threads = threads, .log = console.logger()});

  const auto inputs = bind_inputs(operation, settings, *instance, console);
  const Outputs outputs(operation, settings);

  Report report{operation.name, backend.name(), backend.threads(threads), 1, 0, {}};
  run_timed(*instance, settings.value("repeat").get<Index>(), report, console);
  Console::check_interrupt();
  console.flush();
  outputs.write(*instance, report, console);
  print_summary(report);
}

}  // namespace weft::cli
