// weft-bench-gpu: checks and times a GPU. docs/gpu-trial.md describes it.
//
// This process never touches the GPU. It starts itself again for each measurement.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <iomanip>
#include <iostream>

#include "bench/trial/bench.hpp"
#include "bench/trial/plan.hpp"
#include "bench/trial/supervisor/summary.hpp"
#include "bench/trial/supervisor/supervisor.hpp"
#include "common/console.hpp"
#include "common/flags.hpp"
#include "files/files.hpp"

namespace weft::trial {
namespace {

constexpr const char* usage = R"(Checks and times a GPU, in under nine minutes.

Usage: trial OUT [BACKEND] [options]                    in the GPU kit
       weft-bench-gpu --trial OUT [BACKEND] [options]   the same
       weft-bench-gpu [BACKEND] [options]               only prints the times

OUT is a folder for trial.json and the logs. BACKEND is cuda unless it is given.

      --only TEXT       the tasks whose STAGE/TASK contains TEXT; may be repeated
      --time-scale X    multiplies every time limit, for a slow card (default 1)
      --small           a rehearsal at tiny sizes, whose times mean nothing

The exit status is 0 if no task has failed, 1 if one has, 2 for bad usage, and 77 with no GPU.
)";

Words values_of(const cli::CommandLine& line, const std::string& flag) {
  Words values;
  for (const auto& [name, value] : line.flags) {
    if (name == flag) values.push_back(value);
  }
  return values;
}

Request request_from(const cli::CommandLine& line) {
  if (line.positionals.size() > 1) throw InputError("name at most one backend; see --help");
  Request request{.is_small = line.has("small"),
                  .only_times = !line.has("trial"),
                  .only = values_of(line, "only")};
  if (!line.positionals.empty()) request.backend = line.positionals[0];
  for (const std::string& text : values_of(line, "time-scale")) {
    char* end = nullptr;
    request.time_scale = std::strtod(text.c_str(), &end);
    const bool is_in_range = request.time_scale > 0 && request.time_scale <= 1000;
    if (*end != '\0' || !is_in_range)
      throw InputError("--time-scale takes a number above 0 and up to 1000, not " + excerpt(text));
  }
  return request;
}

/// The child's side.
int measure(const Request& request, const Words& names) {
  Bench bench(request.backend, request.is_small);
  for (const std::string& name : names) {
    const auto found = std::ranges::find(measurements(), name, [](const Measurement& one) {
      return concat(one.stage, '/', one.name);
    });
    if (found == measurements().end()) throw InputError("there is no task " + excerpt(name));
    try {
      found->run(bench);
    } catch (const Skipped& reason) {
      std::cout << reason.what() << '\n';
      if (names.size() == 1) return skipped_status;
    }
  }
  if (!bench.wrong_rows().empty()) throw Error("wrong results: " + join(bench.wrong_rows(), "; "));
  return 0;
}

std::string time_now() {
  const std::time_t now = std::time(nullptr);
  return concat(std::put_time(std::gmtime(&now), "%FT%TZ"));
}

int run_trial(const Request& request, const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "trial.json";
  if (std::error_code ignored; exists(file, ignored))
    throw InputError(formats::quote(file) + " holds an earlier trial; name another folder");
  Record record{.about = {{"weft", WEFT_VERSION},
                          {"started", time_now()},
                          {"backend", request.backend},
                          {"size", request.is_small ? "small" : "full"},
                          {"only", Value::List(request.only.begin(), request.only.end())}},
                .stages = plan(request)};
  supervise(record, folder, std::cout);
  print_summary(record, std::cout);

  std::cout << '\n';
  if (!request.only_times) std::cout << "Wrote " << file.string() << " and the logs beside it.\n";
  if (!record.has_gpu) {
    std::cout << "There is no GPU to use, so nothing was checked or timed.\n";
    return skipped_status;
  }
  std::cout << "The trial has " << record.status() << ", in " << std::lround(record.seconds)
            << " s.\n";
  return record.status() == "passed" ? 0 : 1;
}

int dispatch(const Words& words) {
  constexpr auto nothing = cli::Flag::Takes::nothing;
  const cli::CommandLine line = cli::parse_flags(words,
                                                 {{"help", 'h', nothing},
                                                  {"trial"},
                                                  {"only"},
                                                  {"time-scale"},
                                                  {"small", 0, nothing},
                                                  {"measure"}},
                                                 cli::Parsing::strict);
  if (line.has("help")) {
    std::cout << usage;
    return 0;
  }
  const Request request = request_from(line);
  if (line.has("measure")) return measure(request, values_of(line, "measure"));
  if (request.backend != "cuda" && request.backend != "hip" &&
      test::registry().find(request.backend) == nullptr)
    throw InputError(
        concat("no backend ", excerpt(request.backend), " is installed; name cuda or hip"));
  if (line.has("trial")) return run_trial(request, values_of(line, "trial").back());
  return run_trial(request, test::Scratch().path());
}

}  // namespace
}  // namespace weft::trial

int main(int argc, char** argv) {
  using namespace weft;
  return cli::Console::run("weft-bench-gpu", [&](cli::Console& /*console*/) {
    return trial::dispatch(test::Words(argv + 1, argv + argc));
  });
}
