#include "runs/sweeps/sweep.hpp"

#include <weft/options.hpp>

#include <set>

#include "files/sha256.hpp"
#include "runs/options/nested_values.hpp"
#include "runs/records/dependencies.hpp"

namespace weft::io {
namespace {

/// Text that is safe in the name of a folder, and needs no quotes in a shell.
std::string safe_in_name(std::string_view text, std::size_t longest) {
  constexpr std::string_view safe =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789.+-";
  std::string name;
  for (const char letter : text) {
    if (safe.find(letter) != std::string::npos) {
      name += letter;
    } else if (!name.ends_with('_')) {
      name += '_';
    }
  }
  return name.substr(0, longest);
}

std::string short_digest(const std::string& text) { return formats::sha256_of(text).substr(0, 8); }

/// KEY=VALUE for each value, with only the file's name of a path. A value whose label an earlier
/// one has gets a digest too, so that adding to a list renames no folder.
std::vector<std::string> labels_of(const Axis& axis) {
  std::vector<std::string> labels;
  std::set<std::string> taken;
  std::set<std::string> texts;
  for (const Value& value : axis.values) {
    const std::string text = to_string(value);
    if (!texts.insert(text).second)
      throw InputError(concat("the sweep has ", excerpt(text), " twice for ", excerpt(axis.key),
                              "; take one out"));
    const std::size_t start = value.type() == ValueType::text ? text.rfind('/') + 1 : 0;
    std::string& label = labels.emplace_back(safe_in_name(axis.key, 60) + '=' +
                                             safe_in_name(text.substr(start), 40));
    if (!taken.insert(label).second) label += '-' + short_digest(text);
  }
  return labels;
}

std::vector<std::vector<std::string>> labels_of(const Axes& axes) {
  std::vector<std::vector<std::string>> labels;
  for (const Axis& axis : axes.all()) labels.push_back(labels_of(axis));
  return labels;
}

bool has_text(const Value& value) {
  if (const auto* list = value.get_if<Value::List>()) return std::ranges::any_of(*list, has_text);
  if (const auto* table = value.get_if<Options>())
    return std::ranges::any_of(*table, [](const auto& item) { return has_text(item.second); });
  return value.type() == ValueType::text;
}

/// The value that a swept key has among recorded options.
Value swept_value(const Options& options, const std::string& key) {
  const auto* steps = find_item<Value::List>(options, "step");
  for (const Value& step : steps != nullptr ? *steps : Value::List()) {
    const auto* table = step.get_if<Options>();
    const auto* name = table != nullptr ? find_item<std::string>(*table, "name") : nullptr;
    if (name != nullptr && key.starts_with(*name + '.'))
      return part_of(*table, key.substr(name->size() + 1));
  }
  return part_of(options, key);
}

}  // namespace

Sweep::Sweep(const Registry& registry, const Request& request, Session& session)
    : registry_(registry),
      axes_(request, FlaggedAxis::chosen),
      labels_(labels_of(axes_)),
      first_(read_task(registry, axes_.request_for(0), name(0), &session)),
      folder_(first_.folder.value_or("").parent_path()),
      plain_axes_(find_plain_axes()) {
  const OperationInfo* only = first_.steps[0].name.empty() ? first_.steps[0].operation : nullptr;
  for (const Axis& axis : axes_.all()) {
    const auto steers_run = [&](const OptionInfo& option) {
      return axis.key == (only != nullptr ? host_name(*only, option.name) : option.name);
    };
    if (axis.key == folder_key(only) || std::ranges::any_of(run_options(), steers_run))
      throw InputError(concat("the key ", excerpt(axis.key), " cannot be swept"));
  }
}

std::string Sweep::name(Index combination) const {
  constexpr std::size_t longest = 200;
  std::string name;
  for (std::size_t k = 0; const std::size_t position : axes_.positions(combination))
    (name += name.empty() ? "" : ",") += labels_[k++][position];
  if (name.size() > longest) return name.substr(0, longest) + '-' + short_digest(name);
  return name.empty() ? "only" : name;
}

std::optional<std::vector<Sweep::PlainAxis>> Sweep::find_plain_axes() const {
  const std::vector<Step>& steps = first_.steps;
  if (std::ranges::any_of(steps, &Step::continues_folder)) return std::nullopt;
  const auto is_single = [](const Value& value) { return value.type() < ValueType::list; };
  std::vector<PlainAxis> plain;
  for (const Axis& axis : axes_.all()) {
    const auto step = std::ranges::find_if(steps, [&](const Step& one) {
      return one.name.empty() || axis.key.starts_with(one.name + '.');
    });
    if (step == steps.end() || !std::ranges::all_of(axis.values, is_single)) return std::nullopt;
    std::string key = axis.key.substr(step->name.empty() ? 0 : step->name.size() + 1);
    const auto option =
        std::ranges::find(step->operation->options, head_of(key), &OptionInfo::name);
    if (option == step->operation->options.end() || (names_files(*option) && has_text(axis.values)))
      return std::nullopt;
    plain.push_back({static_cast<std::size_t>(step - steps.begin()), &*option, std::move(key)});
  }
  return plain;
}

// This gives the same task as read_task(), in a fifth of the time. Resuming a finished sweep spends
// most of its time making tasks.
Task Sweep::derived_task(const std::vector<PlainAxis>& axes, Index combination) const {
  Task task = first_;
  for (std::size_t k = 0; const auto& swept : axes_.values(combination)) {
    const auto& [step, option, key] = axes[k++];
    Settings& settings = task.steps[step].settings;
    const Value changed = with_part(*option, settings.value(option->name), key,
                                    [&](const OptionInfo&) { return swept.second; });
    settings.change_value(option->name, resolve({*option}, {{option->name, changed}})[0].second);
  }
  const std::filesystem::path& folder = task.folder.emplace(folder_ / name(combination));
  const std::string old_folder = first_.folder.value_or("");
  const auto moved = [&](const std::string& path) {
    return folder.native() + path.substr(old_folder.size());
  };
  for (Step& step : task.steps) {
    for (const std::string& key : step.moved_keys)
      step.settings.set_path(key, moved(step.path(key)));
    if (!step.record_name.empty()) step.record_name = moved(step.record_name);
    step.digest = options_digest(step, task.steps);
  }
  return task;
}

Task Sweep::task_for(Index combination) const {
  const auto read = [&] {
    return read_task(registry_, axes_.request_for(combination), name(combination), nullptr);
  };
  try {
    return plain_axes_ ? derived_task(*plain_axes_, combination) : read();
  } catch (const OptionError&) {
    return read();  // Its error says where the value stands.
  }
}

Index Sweep::combination_with(std::size_t axis, std::size_t position) const {
  auto combination = static_cast<Index>(position);
  for (const Axis& later : std::span(axes_.all()).subspan(axis + 1))
    combination *= std::ssize(later.values);
  return combination;
}

void Sweep::for_each_distinct_task(const std::function<void(const Task&)>& visit) const {
  visit(first_);
  for (std::size_t k = 0; k < axes_.all().size(); ++k) {
    const Value::List& values = axes_.all()[k].values;
    for (std::size_t i = 1; i < values.size(); ++i) {
      if (has_text(values[i])) visit(task_for(combination_with(k, i)));
    }
  }
}

Options Sweep::recorded_options(
    const std::function<PathSpelling(const std::filesystem::path&)>& spelling_for) const {
  const auto options_of = [&](const Task& task) {
    return io::recorded_options(task.steps, task.whole, task.controls,
                                spelling_for(task.folder.value_or("")));
  };
  Options table;
  for (std::size_t k = 0; k < axes_.all().size(); ++k) {
    const std::string& key = axes_.all()[k].key;
    Value::List values = axes_.all()[k].values;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!has_text(values[i])) continue;
      const Value resolved = swept_value(options_of(task_for(combination_with(k, i))), key);
      if (resolved.type() != ValueType::none) values[i] = resolved;
    }
    table.emplace_back(key, std::move(values));
  }

  // A step's own value would win over a swept default for all steps.
  const auto without_swept = [&](Options options) {
    std::erase_if(options, [&](const auto& item) {
      return std::ranges::count(table, item.first, &Options::value_type::first) > 0;
    });
    return options;
  };
  Options options = without_swept(options_of(first_));
  if (!first_.steps[0].name.empty()) {
    Value::List steps;
    for (const Value& step : options.back().second.get<Value::List>())
      steps.emplace_back(without_swept(step.get<Options>()));
    options.back().second = steps;
  }
  // An operation's own option of that name must give way to the table, and becomes a key of it.
  if (const auto own = std::ranges::find(options, "sweep", &Options::value_type::first);
      own != options.end()) {
    if (first_.steps[0].settings.is_given("sweep"))
      table.emplace_back("sweep", Value::List{own->second});
    options.erase(own);
  }
  options.emplace_back("sweep", table);
  return options;
}

}  // namespace weft::io
