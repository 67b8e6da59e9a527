// The `weft` command. It names no operation and no backend.
#include <weft/registry.hpp>

#include <algorithm>
#include <iostream>

#include "common/console.hpp"
#include "help.hpp"
#include "inventory.hpp"
#include "job.hpp"
#include "json.hpp"
#include "settings.hpp"

namespace weft::cli {
namespace {

using Words = std::vector<std::string>;

CommandLine parse_strictly(const Words& words, const std::vector<Flag>& flags,
                           std::size_t positionals) {
  CommandLine line = parse_flags(words, flags, Parsing::strict);
  if (line.positionals.size() > positionals) {
    throw InputError(concat("'", line.positionals[positionals],
                            "' follows no flag; see --help, and quote a path that has spaces"));
  }
  return line;
}

std::vector<std::filesystem::path> search_path_for(Settings settings) {
  settings.resolve_known(host_options());
  return plugin_search_path(settings.paths("plugin"));
}

int list_or_diagnose(const std::string& command, const Words& words) {
  std::vector<Flag> flags{{"plugin"}};
  if (command == "list") flags.push_back({"json", 0, Flag::Takes::nothing});
  const CommandLine line = parse_strictly(words, flags, 1);
  const auto search_path = search_path_for({std::nullopt, line});
  const Registry registry(search_path);
  if (command == "doctor") return print_diagnosis(registry, search_path) ? 0 : 1;
  if (line.has("json")) {
    std::cout << to_json(registry);
  } else {
    print_list(registry);
  }
  return 0;
}

/// As the chosen backend declares it, since a stranger's may add options of its own.
const OperationInfo& describe(const Registry& registry, const std::string& operation,
                              const std::string& backend_name) {
  const Backend* backend = registry.find(backend_name);
  const OperationInfo* own = backend != nullptr ? backend->find(operation) : nullptr;
  return own != nullptr ? *own : registry.describe(operation);
}

/// `first_look` holds only the host's flags: the rest are not known until the plugins are loaded.
void run_operation(const Words& words, const CommandLine& first_look,
                   const std::optional<Config>& config, Console& console) {
  OptionInfo operation_key;
  operation_key.name = "operation";
  operation_key.type = ValueType::text;
  operation_key.required = true;

  Settings early(config, first_look);
  std::vector<OptionInfo> declared = host_options();
  if (config) declared.push_back(operation_key);
  early.resolve_known(declared);

  const std::vector<std::filesystem::path> named = early.paths("plugin");
  const Registry registry(plugin_search_path(named));
  for (const auto& [library, reason] : registry.rejections()) {
    if (std::ranges::count(named, library) == 0) continue;
    throw InputError(concat("--plugin ", library.string(), ": ", reason));
  }
  const OperationInfo& operation = describe(
      registry, config ? early.value("operation").get<std::string>() : first_look.positionals[0],
      early.value("backend").get<std::string>());
  if (first_look.has("help")) {
    print_help(operation);
    return;
  }

  declared = all_options(operation);
  Settings settings(config, parse_strictly(words, flags_for(declared), config ? 2 : 1));
  if (config) declared.push_back(operation_key);
  settings.resolve(declared);
  run_job(registry, operation, settings, console);
}

int dispatch(const Words& words, Console& console) {
  const CommandLine first_look = parse_flags(words, flags_for(host_options()), Parsing::known_only);
  const Words& positionals = first_look.positionals;
  const std::string command = positionals.empty() ? "" : positionals[0];
  const bool is_inventory = command == "list" || command == "doctor";
  const bool lacks_config = command == "run" && positionals.size() < 2;

  if (first_look.has("version")) {
    std::cout << "weft " WEFT_VERSION "\n";
  } else if (command == "help" ||
             (first_look.has("help") && (command.empty() || is_inventory || lacks_config))) {
    print_help(Registry(search_path_for({std::nullopt, first_look})));
  } else if (command.empty()) {
    throw InputError("name an operation or a command first; `weft --help` lists them");
  } else if (is_inventory) {
    return list_or_diagnose(command, words);
  } else if (lacks_config) {
    throw InputError("name a config file, as in `weft run CONFIG.toml`");
  } else {
    run_operation(words, first_look,
                  command == "run" ? std::optional(read_config(positionals[1])) : std::nullopt,
                  console);
  }
  return 0;
}

}  // namespace
}  // namespace weft::cli

int main(int argc, char** argv) {
  return weft::cli::Console::run("weft", [&](weft::cli::Console& console) {
    return weft::cli::dispatch({argv + 1, argv + argc}, console);
  });
}
