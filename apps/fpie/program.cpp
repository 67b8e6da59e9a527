#include "program.hpp"

#include <weft/system.hpp>

#include <array>
#include <charconv>
#include <iostream>

#include "runs/agreement.hpp"

namespace weft::fpie {
namespace {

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

void print_backends(const Registry& registry, Program program) {
  std::vector<std::string> names;
  for (const StandIn& usable : stand_ins(registry)) {
    if (program == Program::picture || !is_mpi(usable.name))
      names.push_back(concat('\'', usable.name, '\''));
  }
  std::cout << '[' << join(names) << "]\n";
}

}  // namespace

int run(Program program, char** argv,
        const std::function<int(const Registry&, const Command&, cli::Console&)>& blend) {
  allow_restart(argv);
  std::vector<std::string> words;
  for (char** word = argv + 1; *word != nullptr; ++word) words.emplace_back(*word);
  return cli::Console::run(name_of(program), [&](cli::Console& console) {
    const Registry registry;
    if (is_mpi(backend_named_in(words))) {
      if (program != Program::picture)
        throw InputError("it does not run on mpi; choose another -b");
      // The ranks join first, so that only one of them reports a mistake.
      console.join(registry.connect("mpi"));
    }
    const Command command = parse_command(program, words);
    io::agree_on_task(console.ranks(), concat("fpie ", static_cast<int>(command.action)));
    switch (command.action) {
      case Command::Action::blend:
        return blend(registry, command, console);
      case Command::Action::help:
        print_usage(program);
        break;
      case Command::Action::version:
        std::cout << (program == Program::video ? "0.3.4" : "0.3.2") << '\n';
        break;
      case Command::Action::check_backend:
        print_backends(registry, program);
    }
    return 0;
  });
}

Placement place(const Registry& registry, const Command& command, const StandIn& stand_in,
                cli::Console& console) {
  Placement placement = registry.place_together(
      "poisson",
      {.backend = stand_in.backend, .threads = command.threads, .block_size = command.block_size});
  if (command.threads == 0) placement.threads = std::min(placement.threads, default_thread_limit);
  placement.log = console.logger();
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

void announce(const Registry& registry, const Command& command, const StandIn& stand_in) {
  if (stand_in.name == "cuda") {
    const std::string rule(57, '-');
    const auto& devices = registry.choose("poisson", stand_in.backend).probe().devices;
    std::cout << rule << '\n' << join(devices, "\n") << '\n' << rule << '\n';
  }
  std::cout << "Successfully initialize PIE " << command.method << " solver with " << stand_in.name
            << " backend\n";
}

std::string residuals_text(const Progress& progress) {
  return concat('[', numpy_style(progress.metric("residual_b")), ' ',
                numpy_style(progress.metric("residual_g")), ' ',
                numpy_style(progress.metric("residual_r")), ']');
}

}  // namespace weft::fpie
