// weft-fpie: `poisson` behind the flags, defaults and output lines of fpie.
#include <array>
#include <charconv>
#include <chrono>
#include <iomanip>
#include <iostream>

#include "command.hpp"
#include "common/console.hpp"
#include "problem.hpp"

namespace weft::fpie {
namespace {

constexpr const char* fpie_version = "0.3.2";
constexpr int default_thread_limit = 8;

/// As NumPy prints a float32: the shortest digits that give it back, and always a point.
std::string numpy_style(double value) {
  std::array<char, 64> digits{};
  std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(),
                                                static_cast<float>(value), std::chars_format::fixed)
                                      .ptr);
  const std::size_t point = text.find('.');
  return point == std::string::npos ? text + '.' : text.substr(0, point + 9);
}

std::unique_ptr<Solver> create_solver(const Registry& registry, const Command& command,
                                      const StandIn& stand_in, cli::Console& console) {
  Options options = command.options;
  options.emplace_back("from", Value::List{command.w0, command.h0});
  options.emplace_back("at", Value::List{command.w1, command.h1});
  options.emplace_back("iterations", command.sweeps);
  options.emplace_back("residual-interval", command.report_interval);
  if (stand_in.always_jacobi) options.emplace_back("sweep", "jacobi");
  const int at_hand = registry.choose("poisson", stand_in.backend).threads(0);
  return registry.create<Solver>(
      "poisson", options,
      {.backend = stand_in.backend,
       .threads = command.threads > 0 ? command.threads : std::min(at_hand, default_thread_limit),
       .log = console.logger()});
}

/// Reports every -p sweeps and after the last, and saves a picture at every report but that one.
void sweep(Solver& solver, const Command& command, cli::Console& console) {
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
    solver.publish();
    formats::ImageOutput(concat("iter", std::setfill('0'), std::setw(5), done, ".png"))
        .write(solver.port("output"), console.warner());
  }
}

int blend(const Command& command, cli::Console& console) {
  const Registry registry;
  const StandIn stand_in = choose_stand_in(registry, command.backend);
  const auto solver = create_solver(registry, command, stand_in, console);
  std::cout << "Successfully initialize PIE " << command.method << " solver with " << stand_in.name
            << " backend\n";

  for (const auto& [name, path] :
       {std::pair{"Source", command.source}, {"Target", command.target}}) {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) continue;
    std::cout << name << " image " << path << " not found.\n";
    return 1;
  }
  const Problem problem(command, console.warner());
  const formats::ImageOutput output(command.output);
  if (command.mask.empty()) std::cerr << "No mask file found, use default setting\n";
  problem.bind(*solver);
  solver->start();
  std::cout << "# of vars: " << problem.variables(command) << '\n' << std::flush;

  const auto began = std::chrono::steady_clock::now();
  sweep(*solver, command, console);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
  std::cout << "Time elapsed: " << std::fixed << std::setprecision(4) << elapsed.count() << "s\n";

  // What is left is the check that warns of a result far from converged.
  while (!solver->step().done) cli::Console::check_interrupt();
  solver->publish();
  output.write(solver->port("output"), console.warner());
  std::cout << "Successfully write image to " << command.output << '\n';
  return 0;
}

int dispatch(const Command& command, cli::Console& console) {
  switch (command.action) {
    case Command::Action::blend:
      return blend(command, console);
    case Command::Action::help:
      print_usage();
      break;
    case Command::Action::version:
      std::cout << fpie_version << '\n';
      break;
    case Command::Action::check_backend: {
      std::vector<std::string> names;
      for (const StandIn& usable : stand_ins(Registry())) {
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
  return weft::cli::Console::run("weft-fpie", [&](weft::cli::Console& console) {
    return weft::fpie::dispatch(weft::fpie::parse_command({argv + 1, argv + argc}), console);
  });
}
