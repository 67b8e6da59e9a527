#include "completion.hpp"

#include <set>

#include "runs/options/path_text.hpp"
#include "runs/pipelines/task.hpp"

namespace weft::cli {

using namespace io;

namespace {

using WordSet = std::set<std::string>;

/// What may follow the command.
struct Grammar {
  std::vector<OptionInfo> flags;
  std::vector<OptionInfo> keys{};  ///< For --set. Those of a step are named STEP.KEY.
};

/// Adds the options and their fields. The fields in a list are those of its first item.
void add_keys(const std::vector<OptionInfo>& options, const std::string& prefix,
              std::vector<OptionInfo>& keys) {
  for (const OptionInfo& option : options) {
    keys.emplace_back(option).name.insert(0, prefix);
    add_keys(option.fields, prefix + option.name + (option.length == WEFT_SCALAR ? "." : ".0."),
             keys);
  }
}

Grammar grammar_of(std::vector<OptionInfo> flags) {
  Grammar grammar{std::move(flags)};
  add_keys(grammar.flags, "", grammar.keys);
  return grammar;
}

Grammar grammar_after(const std::vector<std::string>& words, const Registry& registry) {
  const std::string& command = words[0];
  if (command != "run" && command != "bench")
    return grammar_of(all_options(registry.describe(command)));
  const auto file =
      std::ranges::find_if(words, [](const std::string& word) { return word.ends_with(".toml"); });
  const Config config = read_config(path_from({}, file != words.end() ? *file : words[1]));
  if (const auto* operation = find_item<std::string>(config.values(), "operation"))
    return grammar_of(task_options(registry.describe(*operation),
                                   find_item<Options>(config.values(), "sweep") != nullptr));

  Grammar grammar = grammar_of(pipeline_options());
  const auto* steps = find_item<Value::List>(config.values(), "step");
  for (const Value& step : steps != nullptr ? *steps : Value::List()) {
    const auto* table = step.get_if<Options>();
    const auto* operation =
        table != nullptr ? find_item<std::string>(*table, "operation") : nullptr;
    if (operation == nullptr) continue;
    const auto* name = find_item<std::string>(*table, "name");
    const OperationInfo& info = registry.describe(*operation);
    std::vector<OptionInfo> options = all_options(info);
    std::erase_if(options, [whole = run_options(info)](const OptionInfo& option) {
      return declares(whole, option.name) || option.name == "report" || option.name == "plugin";
    });
    add_keys(options, (name != nullptr ? *name : *operation) + '.', grammar.keys);
  }
  return grammar;
}

WordSet backend_names(const Registry& registry) {
  WordSet names;
  for (const auto& backend : registry.backends()) names.insert(backend->name());
  return names;
}

/// Without any, the shell completes the name of a file.
WordSet values_of(const OptionInfo& option, const Registry& registry) {
  if (option.name == "backend" || option.name.ends_with(".backend")) return backend_names(registry);
  if (option.type == ValueType::boolean) return {"true", "false"};
  WordSet values(option.choices.begin(), option.choices.end());
  for (const std::string& word : option.suggestions) {
    if (!word.starts_with('@')) {
      values.insert(word);
      continue;
    }
    for (const OperationInfo* operation : registry.describe_all()) {
      if (std::ranges::count(operation->ports, word.substr(1), &PortInfo::name) > 0)
        values.insert(operation->name);
    }
  }
  return values;
}

WordSet candidates(const std::vector<std::string>& words) {
  std::vector<std::filesystem::path> plugins;
  for (std::size_t i = 0; i + 2 < words.size(); ++i) {
    if (words[i] == "--plugin") plugins.emplace_back(words[i + 1]);
  }
  const Registry registry(plugin_search_path(plugins));
  WordSet commands{"run", "bench", "list", "doctor", "check", "--help", "--version"};
  for (const std::string& name : registry.operation_names()) commands.insert(name);
  if (words.size() == 1) return commands;
  if (words[0] == "check") return words.size() == 2 ? backend_names(registry) : WordSet();
  if (words[0] == "list") return {"--json", "--markdown", "--man", "--plugin"};
  if (words[0] == "doctor") return {"--plugin"};

  // Bash passes the = in --flag=value and in KEY=VALUE as a word of its own.
  const bool follows_equals = words.size() > 2 && words[words.size() - 2] == "=";
  const std::size_t before = words.size() - (follows_equals ? 3 : 2);
  const Grammar grammar = grammar_after(words, registry);
  WordSet keys;
  for (const OptionInfo& key : grammar.keys) {
    if (follows_equals && before > 0 && words[before - 1] == "--set" && words[before] == key.name)
      return values_of(key, registry);
    keys.insert(key.name);
  }
  if (words[before] == "--set") return keys;
  WordSet flags{"--help", "--set"};
  for (const OptionInfo& option : grammar.flags) {
    flags.insert("--" + option.name);
    const bool is_before =
        words[before] == "--" + option.name || words[before] == std::string{'-', option.flag};
    if (is_before && (option.type != ValueType::boolean || follows_equals))
      return values_of(option, registry);
  }
  return flags;
}

}  // namespace

std::vector<std::string> completions(std::vector<std::string> words) try {
  std::vector<std::string> found;
  if (words.empty()) return found;
  if (words.back() == "=") words.emplace_back();
  std::ranges::copy_if(candidates(words), std::back_inserter(found),
                       [&](const std::string& word) { return word.starts_with(words.back()); });
  return found;
} catch (const Error&) {
  return {};  // The command line is still incomplete.
}

}  // namespace weft::cli
