// The card itself: what it is, how long it takes to start, and its limits.
#include <weft/stopwatch.hpp>
#include <weft/system.hpp>

#include <dlfcn.h>
#include <sys/utsname.h>
#include <fstream>

#include "bench/measure.hpp"
#include "bench/trial/bench.hpp"

namespace weft::trial {
namespace {

/// NVIDIA's library has the driver's version in its file's name, in a container too.
std::string driver_version() {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY);
  void* function = library != nullptr ? dlsym(library, "cuDriverGetVersion") : nullptr;
  Dl_info file{};
  int version = 0;
  if (function != nullptr && dladdr(function, &file) != 0 &&
      reinterpret_cast<int (*)(int*)>(function)(&version) == 0) {
    return concat(std::filesystem::canonical(file.dli_fname).filename().string(), ", for CUDA ",
                  version / 1000, '.', version % 1000 / 10);
  }
  const Words amd = test::words(test::read_text("/sys/module/amdgpu/version"));
  return amd.empty() ? "none found" : "amdgpu " + amd[0];
}

std::string processor_name() {
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
  }
  return "unknown";
}

void describe_card(Bench& bench) {
  utsname system{};
  uname(&system);
  Bench::report_facts({{"cpu", processor_name()},
                       {"cores", usable_cores()},
                       {"free_memory", available_memory()},
                       {"system", concat(system.sysname, ' ', system.release)},
                       {"driver", driver_version()}});
  const Backend* backend = nullptr;
  try {
    backend = &test::registry().choose("_copy", bench.backend());
  } catch (const Error& reason) {
    throw Skipped(reason.what());
  }
  if (stream_of(*bench.on_gpu("_copy", {})) == nullptr)
    throw Skipped(concat("the backend '", backend->name(), "' is not a GPU"));
  Bench::report_facts({{"card", join(backend->probe().devices, "; ")}});
}

void time_copies(Bench& bench) {
  const Index bytes = bench.size(1 << 28, 1 << 17);
  Bench::report_facts({{"bandwidth", bench.copy_bandwidth(2 * bytes)}});
  for (const std::string direction : {"within", "to-device", "to-host"}) {
    const Options options{{"bytes", bytes}, {"direction", direction}};
    const auto moved = static_cast<double>(direction == "within" ? 2 * bytes : bytes);
    Row row = make_row("a copy of 256 MiB, " + direction,
                       bench.time_runs(*bench.on_gpu("_copy", options)),
                       bench.time_runs(*Bench::on_omp("_copy", options)), moved);
    row.figures = {{"gigabytes_per_second", moved / row.seconds / 1e9}};
    if (direction != "within") row.device_seconds = unmeasured;  // Events time only kernels.
    bench.report(row);
  }
}

/// What a new process pays before its first kernel has run. `auto` assumes a figure for it.
void time_start(Bench& bench) {
  const auto first_kernel = [](const std::string& backend, std::vector<Metric>& parts) {
    using bench::seconds_of;
    std::unique_ptr<Operation> operation;
    const Registry& registry = test::registry();
    parts = {{"driver_seconds", seconds_of([&] { (void)registry.choose("_launch", backend); })},
             {"context_seconds", seconds_of([&] {
                operation = registry.create("_launch", {}, {.backend = backend});
              })},
             {"first_kernel_seconds", seconds_of([&] { operation->run(); })}};
    return Timing{parts[0].value + parts[1].value + parts[2].value};
  };
  std::vector<Metric> parts;
  const Timing omp = first_kernel("omp", parts);
  Row row = make_row("starting, up to the first kernel", first_kernel(bench.backend(), parts), omp);
  row.figures = parts;
  const Backend& backend = test::registry().choose("_launch", bench.backend());
  row.figures.push_back({"assumed_seconds", backend.library().index().start_seconds});
  bench.report(row);
}

/// The prices that the budgets of launches and waits assume.
void time_launches(Bench& bench) {
  const Index kernels = bench.size(1000, 4);
  for (const std::string manner : {"queued", "graph", "waiting"}) {
    const Options options{{"kernels", kernels}, {"manner", manner}};
    bench.report(make_row("1000 empty kernels, " + manner,
                          bench.time_runs(*bench.on_gpu("_launch", options)),
                          bench.time_runs(*Bench::on_omp("_launch", options))));
  }
}

const Registration machine_rows({{"machine", "card", describe_card},
                                 {"machine", "copies", time_copies},
                                 {"machine", "start", time_start},
                                 {"tuning", "launches", time_launches}});

}  // namespace
}  // namespace weft::trial
