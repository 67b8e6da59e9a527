// The `weft` command. It names no operation and no backend.
#include <weft/registry.hpp>
#include <weft/system.hpp>

#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <iostream>

#include "runs/agreement.hpp"
#include "common/console.hpp"
#include "completion.hpp"
#include "help.hpp"
#include "inventory.hpp"
#include "json.hpp"
#include "runs/pipelines/pipeline.hpp"
#include "runs/options/settings.hpp"
#include "bench/sweep.hpp"
#include "runs/checkpoints/resume.hpp"

namespace weft::cli {
namespace {

using Words = std::vector<std::string>;

CommandLine parse_strictly(const Words& words, const std::vector<Flag>& flags,
                           std::size_t positionals) {
  CommandLine line = parse_flags(words, flags, Parsing::strict);
  if (line.positionals.size() > positionals) {
    throw InputError(
        concat("'", line.positionals[positionals],
               "' follows no flag; see --help, and quote a path that has spaces or is a pattern"));
  }
  return line;
}

std::vector<std::filesystem::path> search_path_for(Settings settings) {
  settings.resolve_known(host_options());
  return plugin_search_path(settings.paths("plugin"));
}

int list_or_diagnose(const std::string& command, const Words& words) {
  std::vector<Flag> flags{{"plugin"}};
  if (command == "list")
    flags.insert(flags.end(),
                 {{"json", 0, Flag::Takes::nothing}, {"markdown", 0, Flag::Takes::nothing}});
  const CommandLine line = parse_strictly(words, flags, 1);
  const auto search_path = search_path_for({std::nullopt, line});
  const Registry registry(search_path);
  if (command == "doctor") return print_diagnosis(registry, search_path) ? 0 : 1;
  if (line.has("json")) {
    std::cout << to_json(registry);
  } else if (line.has("markdown")) {
    print_reference(registry);
  } else {
    print_list(registry);
  }
  return 0;
}

/// Loads the plugins, and joins the other ranks if the backend has any. Until then each process
/// speaks for itself, so this looks at as few settings as it can.
Registry open_backend(Settings settings, Console& console) {
  std::vector<OptionInfo> needed = host_options();
  std::erase_if(needed, [](const OptionInfo& option) {
    return option.name != "backend" && option.name != "plugin";
  });
  settings.resolve_known(needed);
  const std::vector<std::filesystem::path> named = settings.paths("plugin");
  Registry registry(plugin_search_path(named));
  const std::string backend = settings.value("backend").get<std::string>();
  console.join(registry.connect(backend));
  for (const auto& [library, reason] : registry.rejections()) {
    if (std::ranges::count(named, library) == 0) continue;
    throw InputError(concat("--plugin ", library.string(), ": ", reason));
  }
  return registry;
}

bool takes_config(const std::string& command) { return command == "run" || command == "bench"; }

std::optional<Config> config_of(const CommandLine& line) {
  if (line.positionals.size() < 2 || !takes_config(line.positionals[0])) return std::nullopt;
  return read_config(line.positionals[1]);
}

/// Joins the other ranks if a backend's name can be made out, however wrong the rest is.
void try_to_join(const Words& words, Console& console) {
  std::vector<Flag> flags = flags_for(host_options());
  for (Flag& flag : flags) {
    if (flag.takes == Flag::Takes::value) flag.takes = Flag::Takes::optional_value;
  }
  for (const bool with_config : {true, false}) {
    try {
      CommandLine line = parse_flags(words, flags, Parsing::known_only);
      std::erase_if(line.flags, [](const CommandLine::Entry& flag) {
        return flag.name == "set" && !flag.value.starts_with("backend=");
      });
      if (console.has_joined()) return;
      open_backend({with_config ? config_of(line) : std::nullopt, line}, console);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller has the better message.
    }
  }
}

int run_pipeline(const Words& words, const Config& config, const Registry& registry,
                 Console& console) {
  CommandLine line;
  try {
    std::vector<Flag> flags = flags_for(host_options());
    for (const char* name : {"resume", "overwrite"})
      flags.push_back({name, 0, Flag::Takes::optional_value});
    line = parse_strictly(words, flags, 2);
    CommandLine shared = line;
    std::erase_if(shared.flags, [](const CommandLine::Entry& flag) {
      return flag.name == "help" || is_for_folders(flag) || step_set_by(flag).has_value();
    });
    Settings(std::nullopt, shared).resolve(host_options());
  } catch (const InputError& failure) {
    throw InputError(concat(failure.what(), " (for one step, use --set STEP.KEY=VALUE)"));
  }
  if (line.positionals[0] == "bench")
    throw InputError(
        "weft bench times one operation; time [[step]] tables with `weft run --repeat N`");
  agree_on_task(console.ranks(), line.has("help") ? "--help" : "[[step]]");
  if (line.has("help")) {
    print_help(registry);
    return 0;
  }
  Settings whole(config, line);
  whole.resolve_known(host_options());
  return run_steps(registry, read_steps(registry, config, line, console), whole, console);
}

/// `first_look` holds only the host's flags: the rest are not known until the plugins are loaded.
int run_operation(const Words& words, const CommandLine& first_look, Console& console) {
  const std::optional<Config> config = config_of(first_look);
  Settings early(config, first_look);
  const Registry registry = open_backend(early, console);
  if (config && is_pipeline(*config)) return run_pipeline(words, *config, registry, console);
  const std::string name = config ? early.operation() : first_look.positionals[0];
  agree_on_task(console.ranks(), first_look.has("help") ? "--help" : name);
  early.resolve_known(host_options());
  const std::string backend = early.value("backend").get<std::string>();
  if (first_look.has("help") && first_look.positionals[0] == "bench") {
    print_bench_help();
    return 0;
  }
  if (first_look.has("help")) {
    // As the backend declares it, since a stranger's may add options, whether or not it can run.
    const Backend* named = registry.find(backend);
    const PluginLibrary* provider = named != nullptr ? registry.provider(name, *named) : nullptr;
    print_help(provider != nullptr ? provider->describe(name) : registry.describe(name));
    return 0;
  }
  if (config && first_look.positionals[0] == "bench") {
    std::vector<OptionInfo> declared = all_options(registry.describe(name));
    std::erase_if(declared, [](const OptionInfo& option) { return option.name == "output"; });
    for (OptionInfo& option : declared) option.flag = option.flag == 'o' ? '\0' : option.flag;
    declared.push_back(bench_options()[0]);
    return run_sweep(registry, name, *config, parse_strictly(words, flags_for(declared), 2),
                     console);
  }

  if (config && find_item<Options>(config->values(), "sweep") != nullptr)
    throw InputError(concat(config->place_of("sweep"), ": a [sweep] table is for `weft bench`"));
  const OperationInfo& operation = registry.describe(name, backend);
  const std::vector<OptionInfo> declared = all_options(operation);
  Settings settings(config, parse_strictly(words, flags_for(declared), config ? 2 : 1));
  inherit_stored_options(operation, settings);
  settings.resolve(declared);
  return run_steps(registry, {{"", &operation, settings}}, settings, console);
}

/// The suite knows the operations, so it is a program of its own.
[[noreturn]] void run_check(Words words) {
  words[0] = program_path().replace_filename("weft-check");
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  execv(arguments[0], arguments.data());
  throw Error(
      concat("cannot run ", words[0], ": ", std::strerror(errno), "; `./run build` builds it"));
}

int dispatch(Words words, Console& console) {
  if (!words.empty() && words[0] == "check") run_check(words);
  if (!words.empty() && words[0] == "complete") {
    for (const std::string& word : completions({words.begin() + 1, words.end()}))
      std::cout << word << '\n';
    return 0;
  }
  if (!words.empty() && words[0] == "help") words[0] = "--help";
  const CommandLine first_look = parse_flags(words, flags_for(host_options()), Parsing::known_only);
  const Words& positionals = first_look.positionals;
  const std::string command = positionals.empty() ? "" : positionals[0];
  const bool is_inventory = command == "list" || command == "doctor";
  const bool lacks_config = takes_config(command) && positionals.size() < 2;

  const auto meet_ranks = [&](const char* task) {
    if (first_look.has("backend") || takes_config(command)) try_to_join(words, console);
    agree_on_task(console.ranks(), task);
  };

  if (first_look.has("version")) {
    meet_ranks("--version");
    std::cout << "weft " WEFT_VERSION "\n";
  } else if (first_look.has("help") && (command.empty() || is_inventory || lacks_config)) {
    meet_ranks("--help");
    if (command == "bench") {
      print_bench_help();
    } else {
      print_help(Registry(search_path_for({std::nullopt, first_look})));
    }
  } else if (command.empty()) {
    throw InputError("name an operation or a command first; `weft --help` lists them");
  } else if (is_inventory) {
    return list_or_diagnose(command, words);
  } else if (lacks_config) {
    throw InputError(concat("name a config file, as in `weft ", command, " CONFIG.toml`"));
  } else {
    return run_operation(words, first_look, console);
  }
  return 0;
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  weft::allow_restart(argv);
  const std::vector<std::string> words(argv + 1, argv + argc);
  return weft::cli::Console::run("weft", [&](weft::cli::Console& console) {
    try {
      return weft::cli::dispatch(words, console);
    } catch (const weft::InputError&) {
      weft::cli::try_to_join(words, console);  // So that one rank says it for all.
      throw;
    }
  });
}
