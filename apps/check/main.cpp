// `weft check`, which the `weft` command starts as a program of its own.
#include <weft/system.hpp>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "check/child.hpp"
#include "check/supervisor.hpp"

namespace weft::conformance {
namespace {

constexpr const char* usage =
    R"(Checks operations against what they declare, against laws, and against oracles.

Usage: weft check BACKEND|PLUGIN|LIBRARY.so [options]

For a backend, it checks every operation that runs there. For a plugin of operations, it checks
only those, on the best backend that can run them.

The laws: a result is the same on any number of threads or ranks, on each backend, after a
resume, on a second run and with strided inputs, and an environment keeps its protocol.

      --config FILE      a small job to try the laws on; may be repeated. An operation that has
                         none gets its default options and made-up inputs.
      --set KEY=VALUE    changes a key of the configs
  -b, --backend NAME     the backend to check a plugin of operations on
  -c, --threads N, --device N, -z, --block-size N, --plugin PATH
                         as for any operation
      --only TEXT        the cases whose name contains TEXT; may be repeated
      --time-limit N     seconds for each case (default 120)
      --launcher TEXT    a command to start the cases with, such as "mpiexec -np 3"
)";

int dispatch(const Request& request, cli::Console& console) {
  if (request.wants_help) {
    std::cout << usage;
    return 0;
  }
  if (!request.lists_cases && request.case_numbers.empty()) return supervise(request);

  std::signal(SIGTERM, SIG_DFL);  // So that the time limit ends a case at once.
  setenv("WEFT_CANARIES", "1", 1);
  if (request.lists_cases) {
    list_cases(request);
  } else {
    run_cases(request, console);
  }
  return 0;
}

}  // namespace
}  // namespace weft::conformance

int main(int argc, char** argv) {
  using namespace weft;
  allow_restart(argv);
  return cli::Console::run("weft check", [&](cli::Console& console) {
    return conformance::dispatch(conformance::Request(test::Words(argv + 1, argv + argc)), console);
  });
}
