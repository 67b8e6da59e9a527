// weft-fpie: `poisson` behind the flags, defaults and output lines of fpie.
#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>

#include <iomanip>
#include <iostream>
#include <optional>

#include "formats/data_file.hpp"
#include "problem.hpp"
#include "program.hpp"
#include "runs/agreement.hpp"

namespace weft::fpie {
namespace {

/// Every rank calls it. Only rank 0 has an `output`.
void save(Solver& solver, Communicator& ranks, const std::optional<formats::OutputFile>& output) {
  solver.publish();
  std::vector<std::byte> storage;
  const Tensor whole = gather(ranks, solver.port("output"), storage);
  if (output)
    write_picture(*output, {.tensor = whole, .attributes = solver.data("output").attributes});
}

/// Reports every -p sweeps and after the last, and saves a picture at every report but that one.
void sweep(Solver& solver, Communicator& ranks, const Command& command, cli::Console& console) {
  for (Index done = 0; done < command.sweeps;) {
    const Progress progress = solver.step();
    console.progress("poisson", progress.fraction);
    done = static_cast<Index>(progress.metric("iterations"));
    if (done % command.report_interval != 0 && done < command.sweeps) continue;

    console.flush();
    std::cout << "Iter " << done << ", abs error " << residuals_text(progress) << '\n'
              << std::flush;
    if (done == command.sweeps) break;
    std::optional<formats::OutputFile> snapshot;
    if (ranks.rank() == 0)
      snapshot.emplace(concat("iter", std::setfill('0'), std::setw(5), done, ".png"));
    save(solver, ranks, snapshot);
  }
}

int blend(const Registry& registry, const Command& command, cli::Console& console) {
  const StandIn stand_in = choose_stand_in(registry, command.backend);
  const Placement placement = place(registry, command, stand_in, console);
  Communicator& ranks = *placement.communicator;
  const Options options = options_for(command, stand_in);
  io::agree_on_options(ranks, options);
  const auto solver = registry.create<Solver>("poisson", options, placement);
  announce(registry, command, stand_in);
  if (!inputs_exist(command, ranks)) return 1;
  const Problem problem(command, read_source(command), read_target(command));
  check_output(command);
  std::optional<formats::OutputFile> output;
  if (ranks.rank() == 0) output.emplace(command.output);
  if (output && command.mask.empty()) std::cerr << "No mask file found, use default setting\n";
  problem.bind(*solver);
  for (const char* port : {"source", "mask", "target"}) {
    io::agree_on_data(ranks, concat("the ", port), solver->data(port));
  }
  solver->start();
  std::cout << "# of vars: " << problem.variables(command) << '\n' << std::flush;

  const Stopwatch stopwatch;
  sweep(*solver, ranks, command, console);
  std::cout << "Time elapsed: " << std::fixed << std::setprecision(4) << stopwatch.seconds()
            << "s\n";

  // The remaining steps only check the result, and warn if it is far from converged.
  while (!solver->step().done) cli::Console::check_interrupt();
  save(*solver, ranks, output);
  std::cout << "Successfully write image to " << command.output << '\n';
  return 0;
}

}  // namespace
}  // namespace weft::fpie

int main(int /*argc*/, char** argv) {
  return weft::fpie::run(weft::fpie::Program::picture, argv, weft::fpie::blend);
}
