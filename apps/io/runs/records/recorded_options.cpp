#include "runs/records/recorded_options.hpp"

#include "files/files.hpp"
#include "runs/options/nested_values.hpp"
#include "runs/options/path_text.hpp"

namespace weft::io {
namespace {

/// The port that a user names for one of its forms.
const std::string& main_name_of(const PortInfo& form) {
  return form.form_of.empty() ? form.name : form.form_of;
}

Value without_empty_fields(const Value& value) {
  if (const auto* list = value.get_if<Value::List>()) {
    Value::List items(list->size());
    std::ranges::transform(*list, items.begin(), without_empty_fields);
    return items;
  }
  if (value.type() != ValueType::table) return value;
  Options table;
  for (const auto& [key, item] : value.get<Options>()) {
    if (item.type() != ValueType::none) table.emplace_back(key, without_empty_fields(item));
  }
  return table;
}

}  // namespace

std::string path_as_used(const std::filesystem::path& path) { return tidy_path(path); }

PathSpelling paths_for_config(const std::filesystem::path& home,
                              const std::filesystem::path& outputs) {
  return [home, outputs](const std::filesystem::path& path) {
    const std::filesystem::path inner = part_below(outputs, path);
    const bool is_plainly_inside =
        !inner.empty() && formats::real_path(outputs / inner) == formats::real_path(path);
    return literal_text(is_plainly_inside ? inner : path_seen_from(home, path));
  };
}

Options recorded_options(const std::vector<Step>& steps, std::size_t step,
                         const PathSpelling& spell) {
  const Step& own = steps[step];
  const OperationInfo& operation = *own.operation;
  const Settings& settings = own.settings;
  Options options;
  for (const Link& link : own.links) {
    options.emplace_back(main_name_of(link.to),
                         concat('@', steps[link.step].name, '.', main_name_of(link.from)));
  }
  for (const auto& keys : {own.read_keys(), own.written_keys()}) {
    for (const std::string& key : keys) options.emplace_back(key, spell(own.path(key)));
  }
  if (own.continues_folder) options.emplace_back(host_name(operation, "resume"), true);

  std::vector<OptionInfo> left_out = port_options(operation);
  std::ranges::move(run_options(operation), std::back_inserter(left_out));
  for (const std::string& name :
       {host_name(operation, "resume"), host_name(operation, "overwrite")})
    left_out.push_back({name, ""});
  left_out.insert(left_out.end(), {{"report", ""}, {"plugin", ""}});
  if (operation.bakes()) left_out.push_back({"output", ""});
  for (const OptionInfo& option : all_options(operation)) {
    const Value& value = settings.value(option.name);
    if (declares(left_out, option.name) || value.type() == ValueType::none) continue;
    const auto spell_file = [&](const OptionInfo&, const std::string&, const std::string& text) {
      return spell(settings.locate(option.name, text));
    };
    options.emplace_back(option.name, without_empty_fields(with_files_renamed(
                                          option, value, option.name, spell_file)));
  }
  return options;
}

Options recorded_options(const std::vector<Step>& steps, const Settings& whole,
                         const RunControls& controls, const PathSpelling& spell) {
  const bool has_steps = !steps[0].name.empty();
  Options options = has_steps ? Options() : recorded_options(steps, 0, spell);
  if (controls.input_list) {
    options.emplace_back(has_steps ? "inputs" : host_name(*steps[0].operation, "inputs"),
                         spell(*controls.input_list));
  }
  Value::List plugins;
  for (const std::filesystem::path& plugin : whole.paths("plugin"))
    plugins.emplace_back(spell(plugin));
  if (!plugins.empty()) options.emplace_back("plugin", plugins);
  if (!has_steps) return options;

  Value::List tables;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    Options table{{"name", steps[i].name}, {"operation", steps[i].operation->name}};
    std::ranges::move(recorded_options(steps, i, spell), std::back_inserter(table));
    tables.emplace_back(std::move(table));
  }
  options.emplace_back("step", tables);
  return options;
}

}  // namespace weft::io
