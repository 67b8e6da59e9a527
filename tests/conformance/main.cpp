// `weft check`. This process never loads the plugin: it starts itself once to list the cases, and
// once more for each, so that a crash or a hang is the failure of one case.
#include <weft/gather.hpp>
#include <weft/options.hpp>
#include <weft/system.hpp>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <sstream>

#include "common/console.hpp"
#include "conformance/suite.hpp"
#include "support/process.hpp"
#include "weft/settings.hpp"

namespace weft::conformance {
namespace {

using namespace test;

constexpr int unsupported_status = 77;

/// Status 0 is no proof that a case ran to its end, so it prints this too, and then the number of
/// ranks, or 0 for a backend that joins none.
constexpr std::string_view passed_mark = "[the case passed] ";

constexpr const char* usage =
    R"(Checks a backend against what its operations declare, and against oracles.

Usage: weft check BACKEND|LIBRARY.so [options]

  -c, --threads N, --device N, -z, --block-size N, --plugin PATH
                         as for any operation
      --only TEXT        the cases whose name contains it
      --time-limit N     seconds for each case (default 120)
      --launcher TEXT    words to start each case with, such as "mpiexec -np 3"
)";

struct Request {
  explicit Request(const Words& words) {
    constexpr auto nothing = cli::Flag::Takes::nothing;
    const cli::CommandLine line = cli::parse_flags(words,
                                                   {{"help", 'h', nothing},
                                                    {"threads", 'c'},
                                                    {"device"},
                                                    {"block-size", 'z'},
                                                    {"plugin"},
                                                    {"only"},
                                                    {"time-limit"},
                                                    {"launcher"},
                                                    {"case"},
                                                    {"list", 0, nothing}},
                                                   cli::Parsing::strict);
    for (const auto& [name, value] : line.flags) {
      flags[name] = value;
      if (name == "plugin") plugins.emplace_back(value);
    }
    if (flags.contains("help")) return;
    if (line.positionals.size() != 1)
      throw InputError("name one backend or library, as in `weft check omp`");
    subject = line.positionals[0];
    if (is_library()) plugins.insert(plugins.begin(), subject);
    settings.emplace(std::nullopt, line);
    settings->resolve_known(declared());
  }

  static std::vector<OptionInfo> declared() {
    std::vector<OptionInfo> options = cli::host_options();
    options.push_back(
        {.name = "time-limit", .type = ValueType::real, .default_value = 120, .minimum = 0.1});
    return options;
  }

  [[nodiscard]] bool is_library() const {
    return subject.ends_with(".so") || subject.find('/') != std::string::npos;
  }

  std::string subject;
  std::vector<std::filesystem::path> plugins;
  std::map<std::string, std::string> flags;
  std::optional<cli::Settings> settings;
};

std::string backend_name(const Registry& registry, const Request& request) {
  if (!request.is_library()) return request.subject;
  for (const auto& backend : registry.backends()) {
    if (backend->library().path() == request.subject) return backend->name();
  }
  for (const auto& [library, reason] : registry.rejections()) {
    if (library == request.subject) throw Error(concat(request.subject, ": ", reason));
  }
  throw InputError(concat(request.subject, " is no library"));
}

std::vector<std::string> operations_on(const Registry& registry, const Backend& backend) {
  std::vector<std::string> names = registry.operation_names();
  std::erase_if(
      names, [&](const std::string& name) { return registry.provider(name, backend) == nullptr; });
  if (names.empty()) throw Error(concat("'", backend.name(), "' offers nothing to check"));
  return names;
}

/// The backend that does the work: for mpi+omp, omp.
const Backend& worker_of(const Registry& registry, const std::string& name) {
  const Backend* named = registry.find(name);
  if (named == nullptr || named->connects()) return registry.choose("poisson", name);
  return registry.choose(operations_on(registry, *named).front(), name);
}

Cases cases_for(const Registry& registry, const Backend& backend) {
  Cases cases;
  const auto add = [&](const Cases& more) { cases.insert(cases.end(), more.begin(), more.end()); };
  for (const std::string& operation : operations_on(registry, backend)) {
    add(generic_cases(registry.provider(operation, backend)->describe(operation)));
  }
  add(executor_cases());
  add(poisson_cases());
  add(wavelet_cases());
  add(flip_cases());
  add(environment_cases());
  add(ppo_cases());
  return cases;
}

/// So that a device or a block size that cannot be had is one error, and not every case's failure.
void try_placement(const Registry& registry, const Backend& backend, Placement placement) {
  placement.communicator = std::make_shared<SingleProcess>();
  placement = registry.place(operations_on(registry, backend).front(), placement);
  if (registry.provider("_primitives", backend) != nullptr)
    (void)registry.create("_primitives", {}, placement);
}

/// Lists the cases, with - before those that the backend has no operation for, or runs one.
int serve(const Request& request, cli::Console& console) {
  std::signal(SIGTERM, SIG_DFL);  // A case that is out of time does not look for interrupts.
  setenv("WEFT_CANARIES", "1", 1);
  const Registry registry(plugin_search_path(request.plugins));
  Placement placement = cli::placement_from(request.settings.value());
  placement.backend = backend_name(registry, request);
  placement.log = [](LogLevel, const std::string&) {};
  const Backend& backend = worker_of(registry, placement.backend);
  const Cases cases = cases_for(registry, backend);
  if (!request.flags.contains("case")) {
    try_placement(registry, backend, placement);
    for (const Case& one : cases) {
      std::cout << (registry.provider(one.operation, backend) != nullptr ? '+' : '-')
                << one.operation << ": " << one.name << '\n';
    }
    return 0;
  }

  const Case& one = cases.at(std::stoul(request.flags.at("case")));
  placement = registry.place(one.operation, placement);
  console.join(placement.communicator);
  try {
    one.run({registry, backend, placement});
  } catch (const Unsupported& reason) {
    std::cout << reason.what();
    return unsupported_status;
  }
  barrier(*placement.communicator);
  const bool joins = placement.backend != backend.name();
  std::cout << passed_mark << (joins ? placement.communicator->ranks() : 0) << '\n';
  return 0;
}

std::string describe_failure(const Outcome& outcome, double time_limit) {
  if (outcome.timed_out) return concat("it did not end within ", time_limit, " s\n");
  if (outcome.status < 0)
    return concat(outcome.err, "it crashed: ", strsignal(-outcome.status), '\n');
  if (outcome.status == 0) return outcome.err + "it exited before the case had ended\n";
  return outcome.err.empty() ? concat("it exited with status ", outcome.status, '\n') : outcome.err;
}

int supervise(const Request& request, const Words& arguments) {
  const auto flag = [&](const char* name) {
    return request.flags.contains(name) ? request.flags.at(name) : "";
  };
  const double time_limit = request.settings.value().value("time-limit").get<double>();
  const auto run_self = [&](const Words& launcher, const Words& more) {
    return Process(launcher + Words{program_path()} + arguments + more, ".").wait(time_limit);
  };

  const Outcome listing = run_self({}, {"--list"});
  if (listing.status != 0) {
    std::cerr << describe_failure(listing, time_limit);
    return listing.status == 2 ? 2 : 1;
  }
  int passed = 0;
  int failed = 0;
  int unsupported = 0;
  int ranks = 0;
  std::map<std::string, int> not_offered;
  std::istringstream lines(listing.out);
  int number = -1;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::string name = line.substr(1);
    if (name.find(flag("only")) == std::string::npos) continue;
    if (line[0] == '-') {
      ++not_offered[name.substr(0, name.find(':'))];
      ++unsupported;
      continue;
    }
    const Outcome outcome = run_self(words(flag("launcher")), {"--case", std::to_string(number)});
    cli::Console::check_interrupt();
    const std::size_t mark = outcome.out.rfind(passed_mark);
    if (outcome.status == 0 && !outcome.timed_out && mark != std::string::npos) {
      ++passed;
      ranks = std::stoi(outcome.out.substr(mark + passed_mark.size()));
      std::cout << "passed       " << name << '\n';
    } else if (outcome.status == unsupported_status) {
      ++unsupported;
      std::cout << "unsupported  " << name << " (" << outcome.out << ")\n";
    } else {
      ++failed;
      std::cout << "FAILED       " << name << '\n' << describe_failure(outcome, time_limit);
    }
    std::cout.flush();
  }
  for (const auto& [operation, count] : not_offered) {
    std::cout << "unsupported  " << operation << ": " << count << " cases (not offered)\n";
  }
  if (ranks == 1) {
    std::cout << "The cases ran on one rank only; for more, add --launcher \"mpiexec -np 3\"\n";
  }
  if (ranks > 1) std::cout << "The cases ran on " << ranks << " ranks\n";
  std::cout << passed << " passed, " << failed << " failed, " << unsupported << " unsupported\n";
  if (passed + failed == 0) throw Error("there was nothing to check");
  return failed == 0 ? 0 : 1;
}

int dispatch(const Words& arguments, cli::Console& console) {
  const Request request(arguments);
  if (request.flags.contains("help")) {
    std::cout << usage;
    return 0;
  }
  const bool is_child = request.flags.contains("list") || request.flags.contains("case");
  return is_child ? serve(request, console) : supervise(request, arguments);
}

}  // namespace
}  // namespace weft::conformance

int main(int argc, char** argv) {
  weft::allow_restart(argv);
  return weft::cli::Console::run("weft check", [&](weft::cli::Console& console) {
    return weft::conformance::dispatch({argv + 1, argv + argc}, console);
  });
}
