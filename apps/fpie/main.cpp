// weft-fpie: `poisson` behind the flags, defaults and output lines of fpie.
#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>
#include <weft/system.hpp>

#include <array>
#include <charconv>
#include <iomanip>
#include <iostream>
#include <optional>

#include "command.hpp"
#include "common/console.hpp"
#include "formats/data_file.hpp"
#include "problem.hpp"
#include "runs/agreement.hpp"

namespace weft::fpie {
namespace {

constexpr const char* fpie_version = "0.3.2";
constexpr int default_thread_limit = 8;

/// Prints a float32 as NumPy does: the shortest digits that read back the same, always with a
/// point.
std::string numpy_style(double value) {
  std::array<char, 64> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(),
                                                static_cast<float>(value), std::chars_format::fixed)
                                      .ptr);
  const std::size_t point = text.find('.');
  return point == std::string::npos ? text + '.' : text.substr(0, point + 9);
}

Placement place(const Registry& registry, const Command& command, const StandIn& stand_in) {
  Placement placement = registry.place_together(
      "poisson",
      {.backend = stand_in.backend, .threads = command.threads, .block_size = command.block_size});
  if (command.threads == 0) placement.threads = std::min(placement.threads, default_thread_limit);
  return placement;
}

Options options_for(const Command& command, const StandIn& stand_in) {
  Options options = command.options;
  options.emplace_back("from", Value::List{command.w0, command.h0});
  options.emplace_back("at", Value::List{command.w1, command.h1});
  options.emplace_back("iterations", command.sweeps);
  options.emplace_back("residual-interval", command.report_interval);
  if (stand_in.always_jacobi) options.emplace_back("sweep", "jacobi");
  return options;
}

/// Every rank calls it. Only rank 0 has an `output`.
void save(Solver& solver, Communicator& ranks, const std::optional<formats::OutputFile>& output) {
  solver.publish();
  std::vector<std::byte> storage;
  const Tensor whole = gather(ranks, solver.port("output"), storage);
  if (!output) return;
  const Data picture{.tensor = whole, .attributes = solver.data("output").attributes};
  // As with fpie, the extension decides whether the picture is grey.
  const formats::Source content =
      formats::encode_data(output->path(), PortKind::image, picture, {.is_lossy = true});
  cli::Console::check_interrupt();
  output->write(content);
}

/// Throws InputError if the output names no image format, or is an input that it would spoil.
void check_output(const Command& command) {
  formats::output_format(command.output, {{PortKind::image}});
  for (const std::filesystem::path input : {command.source, command.mask, command.target}) {
    if (!input.empty() && formats::real_path(input) == formats::real_path(command.output)) {
      const formats::ReplacedInput write_check(
          input, formats::output_format(command.output, {{PortKind::image}}), {});
    }
  }
}

/// Reports every -p sweeps and after the last, and saves a picture at every report but that one.
void sweep(Solver& solver, Communicator& ranks, const Command& command, cli::Console& console) {
  for (Index done = 0; done < command.sweeps;) {
    const Progress progress = solver.step();
    console.progress("poisson", progress.fraction);
    done = static_cast<Index>(progress.metric("iterations"));
    if (done % command.report_interval != 0 && done < command.sweeps) continue;

    console.flush();
    std::cout << "Iter " << done << ", abs error [" << numpy_style(progress.metric("residual_b"))
              << ' ' << numpy_style(progress.metric("residual_g")) << ' '
              << numpy_style(progress.metric("residual_r")) << "]\n"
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
  Placement placement = place(registry, command, stand_in);
  placement.log = console.logger();
  Communicator& ranks = *placement.communicator;
  const Options options = options_for(command, stand_in);
  io::agree_on_options(ranks, options);
  const auto solver = registry.create<Solver>("poisson", options, placement);
  if (stand_in.name == "cuda") {
    const std::string rule(57, '-');
    const auto& devices = registry.choose("poisson", stand_in.backend).probe().devices;
    std::cout << rule << '\n' << join(devices, "\n") << '\n' << rule << '\n';
  }
  std::cout << "Successfully initialize PIE " << command.method << " solver with " << stand_in.name
            << " backend\n";

  for (const auto& [name, path] :
       {std::pair{"Source", command.source}, {"Target", command.target}}) {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) continue;
    const std::string line = concat(name, " image ", path, " not found.");
    std::cout << line << '\n';
    ranks.fail(WEFT_FAILED, line.c_str());
    return 1;
  }
  const Problem problem(command);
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

int dispatch(const std::vector<std::string>& words, cli::Console& console) {
  const Registry registry;
  // The ranks join first, so that only one of them reports a mistake.
  if (is_mpi(backend_named_in(words))) console.join(registry.connect("mpi"));
  const Command command = parse_command(words);
  io::agree_on_task(console.ranks(), concat("fpie ", static_cast<int>(command.action)));
  switch (command.action) {
    case Command::Action::blend:
      return blend(registry, command, console);
    case Command::Action::help:
      print_usage();
      break;
    case Command::Action::version:
      std::cout << fpie_version << '\n';
      break;
    case Command::Action::check_backend: {
      std::vector<std::string> names;
      for (const StandIn& usable : stand_ins(registry)) {
        names.push_back(concat('\'', usable.name, '\''));
      }
      std::cout << '[' << join(names) << "]\n";
    }
  }
  return 0;
}

}  // namespace
}  // namespace weft::fpie

int main(int argc, char** argv) {
  weft::allow_restart(argv);
  return weft::cli::Console::run("weft-fpie", [&](weft::cli::Console& console) {
    return weft::fpie::dispatch({argv + 1, argv + argc}, console);
  });
}
