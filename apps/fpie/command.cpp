#include "command.hpp"

#include <weft/options.hpp>

#include <algorithm>
#include <array>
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

OptionInfo of_type(ValueType type, OptionInfo option, Value default_value) {
  option.type = type;
  option.default_value = std::move(default_value);
  return option;
}

const std::vector<OptionInfo> all_options{
    text("source", 's', "the source"),
    text("mask", 'm', "the mask image; all of the source if not given"),
    text("target", 't', "the target"),
    text("output", 'o', "the file to write"),
    number("h0", 0, "the mask's top row in the source", 0),
    number("w0", 0, "the mask's left column in the source", 0),
    number("h1", 0, "the mask's top row in the target", 0),
    number("w1", 0, "the mask's left column in the target", 0),
    text("gradient", 'g', "max, src or avg", "max", {"max", "src", "avg"}),
    number("n", 'n', "sweeps", 5000),
    number("p", 'p', "sweeps between reports and pictures; 0 for only the last", 0, 0),
    text("method", 0, "equ or grid", "equ", {"equ", "grid"}),
    text("backend", 'b',
         "one from --check-backend; the first of cuda, openmp and gcc if not given"),
    number("cpu", 'c', "threads; 0 for the cores at hand, up to 8", 0, 0, 1024),
    number("block-size", 'z', "GPU threads in a block", 1024, 1),
    number("grid-x", 0, "rows in a tile of grid", 8, 1),
    number("grid-y", 0, "columns in a tile of grid", 8, 1),
    number("mpi-sync-interval", 0, "the most sweeps between exchanges", 100, 1),
    of_type(ValueType::real, text("fps", 0, "frames a second; 0 for the target's, or else 30"),
            0.0),
    text("fourcc", 0, "the codec; mp4v for .mp4 and otherwise MJPG, if not given"),
    number("max-frames", 0, "the most frames to write; 0 for all", 0),
    of_type(ValueType::boolean, text("loop-source", 0, "start the source again when it ends"),
            false),
};

bool has_option(Program program, const std::string& name) {
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, name) != names.end();
  };
  if (is_among({"fps", "fourcc", "max-frames", "loop-source"})) return program == Program::video;
  if (name == "p") return program == Program::picture;
  return program != Program::gui || !is_among({"mask", "h0", "w0", "h1", "w1"});
}

/// The flag as fpie spells it, with one dash for a short name.
std::string spelling(const std::string& name) { return (name.size() <= 2 ? "-" : "--") + name; }

/// Rewrites the spellings that argparse takes and Boost does not: `-h0 5` and `-n=5`.
std::string normalise(const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));
  for (const OptionInfo& option : all_options) {
    const bool is_short = option.flag != 0 && flag == std::string{'-', option.flag};
    if (is_short || flag == spelling(option.name)) {
      return concat("--", option.name, word.substr(flag.size()));
    }
  }
  return word;
}

std::map<std::string, Value> check(const cli::CommandLine& line) {
  Options given;
  for (const auto& [name, value] : line.flags) {
    if (name != "loop-source") given.emplace_back(name, value);
  }
  try {
    const Options resolved = resolve(all_options, given);
    return {resolved.begin(), resolved.end()};
  } catch (const OptionError& failure) {
    throw InputError(concat(spelling(failure.key()), ' ', failure.cause()));
  }
}

}  // namespace

Command parse_command(Program program, const std::vector<std::string>& words) {
  constexpr auto nothing = cli::Flag::Takes::nothing;
  std::vector<cli::Flag> flags{
      {"help", 'h', nothing}, {"version", 'v', nothing}, {"check-backend", 0, nothing}};
  for (const OptionInfo& option : all_options) {
    if (!has_option(program, option.name)) continue;
    flags.push_back({option.name, option.flag});
    if (option.type == ValueType::boolean) flags.back().takes = nothing;
  }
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
  command.has_sweeps = line.has("n");
  if (command.sweeps < 1 && program != Program::video) throw InputError("-n must be at least 1");
  command.report_interval = values["p"] == Value(0) ? command.sweeps : values["p"].get<Index>();
  command.method = values["method"].get<std::string>();
  command.backend = values["backend"].get<std::string>();
  command.threads = static_cast<int>(values["cpu"].get<Index>());
  if (const double fps = values["fps"].get<double>(); fps > 0) command.fps = fps;
  command.fourcc = values["fourcc"].get<std::string>();
  command.max_frames = values["max-frames"].get<Index>();
  command.loops_source = line.has("loop-source");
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

const char* name_of(Program program) {
  return std::array{"weft-fpie", "weft-fpie-video", "weft-fpie-gui"}.at(
      static_cast<std::size_t>(program));
}

void print_usage(Program program) {
  const std::string name = name_of(program);
  std::cout << "Poisson image editing with the flags and output of "
            << name.substr(name.find('f', 4)) << ".\n\nUsage: " << name << " -s SOURCE "
            << (has_option(program, "mask") ? "[-m MASK] " : "")
            << "-t TARGET -o OUTPUT [options]\n\n";
  if (program == Program::gui) {
    std::cout << "Drag in the window `source` to choose a rectangle, and in `target` to place it.\n"
                 "Esc saves the result. Without -n, that is the exact blend.\n\n";
  }
  const auto row = [](const std::string& flags, const std::string& help) {
    std::cout << "  " << std::left << std::setw(22) << flags << help << '\n';
  };
  for (const OptionInfo& option : all_options) {
    if (!has_option(program, option.name)) continue;
    const bool has_both = option.flag != 0 && option.name.size() > 1;
    const std::string default_value = to_string(option.default_value);
    row((has_both ? concat('-', option.flag, ", ") : "") + spelling(option.name),
        option.help + (default_value.empty() ? "" : concat(" (default ", default_value, ')')));
  }
  row("--check-backend", "list the backends that can run");
  row("-v, --version", "print the version of fpie that this follows");
}

}  // namespace weft::fpie
