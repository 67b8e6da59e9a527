#include "command.hpp"

#include <weft/options.hpp>

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <limits>
#include <map>
#include <optional>

#include "common/flags.hpp"

namespace weft::fpie {
namespace {

OptionInfo text(const char* name, char flag, const char* help, const char* default_value = "",
                std::vector<std::string> choices = {}) {
  OptionInfo option;
  option.name = name;
  option.flag = flag;
  option.help = help;
  option.type = ValueType::text;
  option.default_value = default_value;
  option.choices = std::move(choices);
  return option;
}

OptionInfo number(const char* name, char flag, const char* help, int default_value,
                  double minimum = std::numeric_limits<int>::min(),
                  double maximum = std::numeric_limits<int>::max()) {
  OptionInfo option = text(name, flag, help);
  option.type = ValueType::integer;
  option.default_value = default_value;
  option.minimum = minimum;
  option.maximum = maximum;
  return option;
}

const std::vector<OptionInfo> declared{
    text("source", 's', "the source image"),
    text("mask", 'm', "the mask image; all of the source if not given"),
    text("target", 't', "the target image"),
    text("output", 'o', "the image to write"),
    number("h0", 0, "the mask's top row in the source", 0),
    number("w0", 0, "the mask's left column in the source", 0),
    number("h1", 0, "the mask's top row in the target", 0),
    number("w1", 0, "the mask's left column in the target", 0),
    text("gradient", 'g', "max, src or avg", "max", {"max", "src", "avg"}),
    number("n", 'n', "sweeps", 5000, 1),
    number("p", 'p', "sweeps between reports and pictures; 0 for only the last", 0, 0),
    text("method", 0, "equ or grid", "equ", {"equ", "grid"}),
    text("backend", 'b',
         "one from --check-backend; the first of cuda, openmp and gcc if not given"),
    number("cpu", 'c', "threads; 0 for the cores at hand, up to 8", 0, 0, 1024),
    number("block-size", 'z', "GPU threads in a block", 1024, 1),
    number("grid-x", 0, "rows in a tile of grid", 8, 1),
    number("grid-y", 0, "columns in a tile of grid", 8, 1),
    number("mpi-sync-interval", 0, "the most sweeps between exchanges", 100, 1),
};

/// The flag as fpie spells it, with one dash for a short name.
std::string spelling(const std::string& name) { return (name.size() <= 2 ? "-" : "--") + name; }

/// Rewrites the spellings that argparse takes and Boost does not: `-h0 5` and `-n=5`.
std::string normalise(const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));
  for (const OptionInfo& option : declared) {
    const bool is_short = option.flag != 0 && flag == std::string{'-', option.flag};
    if (is_short || flag == spelling(option.name)) {
      return concat("--", option.name, word.substr(flag.size()));
    }
  }
  return word;
}

std::map<std::string, Value> check(const cli::CommandLine& line) {
  Options given;
  for (const auto& [name, value] : line.flags) given.emplace_back(name, value);
  try {
    const Options resolved = resolve(declared, given);
    return {resolved.begin(), resolved.end()};
  } catch (const OptionError& failure) {
    throw InputError(concat(spelling(failure.key()), ' ', failure.cause()));
  }
}

}  // namespace

Command parse_command(const std::vector<std::string>& words) {
  constexpr auto nothing = cli::Flag::Takes::nothing;
  std::vector<cli::Flag> flags{
      {"help", 'h', nothing}, {"version", 'v', nothing}, {"check-backend", 0, nothing}};
  for (const OptionInfo& option : declared) flags.push_back({option.name, option.flag});
  std::vector<std::string> normalised(words.size());
  std::ranges::transform(words, normalised.begin(), normalise);
  const cli::CommandLine line = cli::parse_flags(normalised, flags, cli::Parsing::with_prefixes);

  Command command;
  if (line.has("check-backend")) command.action = Command::Action::check_backend;
  if (line.has("version")) command.action = Command::Action::version;
  if (line.has("help")) command.action = Command::Action::help;
  if (command.action != Command::Action::blend) return command;
  if (!line.positionals.empty()) {
    throw InputError(concat(excerpt(line.positionals[0]), " follows no flag; see --help"));
  }

  std::map<std::string, Value> values = check(line);
  for (const char* name : {"source", "target", "output"}) {
    if (values[name] == Value("")) throw InputError(concat("--", name, " is required"));
  }
  command.source = values["source"].get<std::string>();
  command.mask = values["mask"].get<std::string>();
  command.target = values["target"].get<std::string>();
  command.output = values["output"].get<std::string>();
  command.h0 = values["h0"].get<Index>();
  command.w0 = values["w0"].get<Index>();
  command.h1 = values["h1"].get<Index>();
  command.w1 = values["w1"].get<Index>();
  command.sweeps = values["n"].get<Index>();
  command.report_interval = values["p"] == Value(0) ? command.sweeps : values["p"].get<Index>();
  command.method = values["method"].get<std::string>();
  command.backend = values["backend"].get<std::string>();
  command.threads = static_cast<int>(values["cpu"].get<Index>());
  for (const char* name : {"gradient", "method", "mpi-sync-interval"}) {
    command.options.emplace_back(name, values[name]);
  }
  // These options change only the speed, so the backend chooses unless the user gives them.
  if (line.has("block-size"))
    command.block_size = static_cast<int>(values["block-size"].get<Index>());
  for (const char* name : {"grid-x", "grid-y"}) {
    if (line.has(name)) command.options.emplace_back(name, values[name]);
  }
  return command;
}

std::string backend_named_in(const std::vector<std::string>& words) {
  std::string name;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string word = normalise(words[i]);
    const std::string flag = word.substr(0, word.find('='));
    if (flag.size() < 4 || !std::string_view("--backend").starts_with(flag)) {
      if (word.starts_with("-b")) name = word.substr(2);
    } else if (flag != word) {
      name = word.substr(flag.size() + 1);
    } else if (i + 1 < words.size()) {
      name = words[i + 1];
    }
  }
  return name;
}

void print_usage() {
  std::cout << "Poisson image editing with the flags and output of fpie.\n\n"
               "Usage: weft-fpie -s SOURCE [-m MASK] -t TARGET -o OUTPUT [options]\n\n";
  const auto row = [](const std::string& flags, const std::string& help) {
    std::cout << "  " << std::left << std::setw(22) << flags << help << '\n';
  };
  for (const OptionInfo& option : declared) {
    const bool has_both = option.flag != 0 && option.name.size() > 1;
    const std::string default_value = to_string(option.default_value);
    row((has_both ? concat('-', option.flag, ", ") : "") + spelling(option.name),
        option.help + (default_value.empty() ? "" : concat(" (default ", default_value, ')')));
  }
  row("--check-backend", "list the backends that can run");
  row("-v, --version", "print the version of fpie that this follows");
}

}  // namespace weft::fpie
