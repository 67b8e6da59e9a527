#include "completion.hpp"

#include <set>

#include "help.hpp"
#include "runs/options/settings.hpp"

namespace weft::cli {

using namespace io;

namespace {

std::vector<OptionInfo> options_after(const std::vector<std::string>& words,
                                      const Registry& registry) {
  const std::string& command = words[0];
  if (command != "run" && command != "bench") return all_options(registry.describe(command));
  const auto file =
      std::ranges::find_if(words, [](const std::string& word) { return word.ends_with(".toml"); });
  const Config config = read_config(file != words.end() ? *file : words[1]);
  const auto* operation = find_item<std::string>(config.values(), "operation");
  return operation != nullptr ? all_options(registry.describe(*operation)) : host_options();
}

std::set<std::string> candidates(const std::vector<std::string>& words) {
  std::vector<std::filesystem::path> plugins;
  for (std::size_t i = 0; i + 2 < words.size(); ++i) {
    if (words[i] == "--plugin") plugins.emplace_back(words[i + 1]);
  }
  const Registry registry(plugin_search_path(plugins));
  std::set<std::string> backends;
  std::set<std::string> commands{"run", "bench", "list", "doctor", "check", "--help", "--version"};
  for (const auto& backend : registry.backends()) backends.insert(backend->name());
  for (const std::string& name : registry.operation_names()) commands.insert(name);
  if (words.size() == 1) return commands;
  if (words[0] == "check") return words.size() == 2 ? backends : std::set<std::string>();
  if (words[0] == "list") return {"--json", "--markdown", "--plugin"};
  if (words[0] == "doctor") return {"--plugin"};

  std::set<std::string> flags{"--help", "--set"};
  std::set<std::string> keys;
  // Bash passes the = in --flag=value as a word of its own.
  const std::string& before =
      words[words.size() - (words.size() > 2 && words[words.size() - 2] == "=" ? 3 : 2)];
  for (const OptionInfo& option : options_after(words, registry)) {
    flags.insert("--" + option.name);
    keys.insert(option.name);
    if (before != "--" + option.name && before != std::string{'-', option.flag}) continue;
    if (option.name == "backend") return backends;
    if (option.type != ValueType::boolean) return {option.choices.begin(), option.choices.end()};
  }
  return before == "--set" ? keys : flags;
}

}  // namespace

std::vector<std::string> completions(const std::vector<std::string>& words) try {
  std::vector<std::string> found;
  if (words.empty()) return found;
  std::ranges::copy_if(candidates(words), std::back_inserter(found),
                       [&](const std::string& word) { return word.starts_with(words.back()); });
  return found;
} catch (const Error&) {
  return {};  // The command line is still incomplete.
}

}  // namespace weft::cli
