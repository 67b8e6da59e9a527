#include "steps.hpp"

#include "formats/files.hpp"
#include "formats/image_array.hpp"
#include "ports.hpp"

namespace weft::cli {
namespace {

bool is_for_whole_run(const std::string& key) { return key == "report" || key == "plugin"; }

/// With the keys at the top of the config before its own.
Config config_of_step(const Config& config, std::size_t number, const Value& table) {
  const std::string path = concat("step[", number, ']');
  if (table.type() != ValueType::table)
    throw InputError(concat(config.place_of(path), ": the key 'step' must be [[step]] tables"));
  Options values = config.values;
  std::erase_if(values, [](const auto& item) { return is_for_whole_run(item.first); });
  for (const auto& item : table.get<Options>()) {
    if (is_for_whole_run(item.first)) {
      throw InputError(concat(config.place_of(concat(path, '.', item.first)), ": the key '",
                              item.first,
                              "' is for the whole run; move it above the first [[step]]"));
    }
    values.push_back(item);
  }
  return config.part(path, values);
}

CommandLine line_for(const std::string& step, const CommandLine& line) {
  CommandLine own;
  for (const CommandLine::Entry& flag : line.flags) {
    const auto named = step_set_by(flag);
    if (!named) own.flags.push_back(flag);
    if (named == step) own.flags.push_back({flag.name, flag.value.substr(step.size() + 1)});
  }
  return own;
}

/// Of "@STEP" or "@STEP.PORT", for an input with these forms.
Link link_to(const std::string& text, const std::vector<PortInfo>& inputs,
             const std::vector<Step>& earlier) {
  const std::size_t dot = text.find('.');
  const std::string name = text.substr(1, dot - 1);
  const auto step = std::ranges::find(earlier, name, &Step::name);
  if (step == earlier.end()) {
    std::vector<std::string> names(earlier.size());
    std::ranges::transform(earlier, names.begin(), &Step::name);
    throw InputError(concat('\'', text, "' names no earlier step",
                            names.empty() ? "" : concat(", such as ", join(names)),
                            "; for a file, write './", text, '\''));
  }
  const OperationInfo& source = *step->operation;
  if (source.bakes())
    throw InputError(concat('\'', text, "' writes a folder; name a file in that"));
  const auto port = std::ranges::find_if(source.ports, [&](const PortInfo& one) {
    return one.role == PortRole::output &&
           (dot == std::string::npos || one.name == text.substr(dot + 1));
  });
  if (port == source.ports.end()) {
    throw InputError(concat('\'', text, "' names no output of '", source.name, "'; `weft ",
                            source.name, " --help` lists them"));
  }
  for (const bool converts : {false, true}) {
    for (const PortInfo& from : forms_of(source, port->name)) {
      for (const PortInfo& to : inputs) {
        if (from.kind == to.kind || (converts && formats::is_convertible(from.kind, to.kind)))
          return {static_cast<std::size_t>(step - earlier.begin()), from, to};
      }
    }
  }
  throw InputError(
      concat("what '", text, "' gives does not suit the input '", inputs[0].name, '\''));
}

Step read_step(const Registry& registry, const std::string& name, const Config& config,
               const CommandLine& line, const std::vector<Step>& earlier, Console& console) {
  Step step{name, nullptr, {config, line_for(name, line)}};
  const std::string operation = step.settings.operation();
  step.settings.resolve_known(host_options());
  const std::string backend = step.settings.value("backend").get<std::string>();
  if (const auto ranks = registry.connect(backend); ranks->ranks() > console.ranks().ranks())
    console.join(ranks);
  step.operation = registry.choose(operation, backend).find(operation);
  step.settings.resolve(all_options(
      *step.operation, step.operation->bakes() ? Outputs::required : Outputs::optional));
  for (const PortInfo& port : file_ports(*step.operation)) {
    const auto* text = step.settings.value(port.name).get_if<std::string>();
    if (port.role == PortRole::output || text == nullptr || !text->starts_with('@')) continue;
    step.links.push_back(link_to(*text, forms_of(*step.operation, port.name), earlier));
    step.settings.replace(port.name, {});
  }
  return step;
}

std::vector<std::string> keys_of_files(const Step& step, bool outputs) {
  std::vector<std::string> keys;
  for (const PortInfo& port : file_ports(*step.operation)) {
    if ((port.role == PortRole::output) == outputs && step.settings.path(port.name))
      keys.push_back(port.name);
  }
  return keys;
}

/// A lone output that goes nowhere is a slip.
void require_outputs_used(const std::vector<Step>& steps) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const bool is_linked = std::ranges::any_of(steps, [&](const Step& later) {
      return std::ranges::count(later.links, i, &Link::step) > 0;
    });
    for (const OptionInfo& port : port_options(*steps[i].operation)) {
      const auto forms = forms_of(*steps[i].operation, port.name);
      if (is_linked || !port.required || forms.empty() || forms[0].role != PortRole::output ||
          steps[i].settings.path(port.name))
        continue;
      throw InputError(concat("step '", steps[i].name, "': its '", port.name,
                              "' goes nowhere; name a file, or use \"@", steps[i].name,
                              "\" in a later step"));
    }
  }
}

}  // namespace

std::optional<std::string> step_set_by(const CommandLine::Entry& flag) {
  const std::size_t dot = flag.value.find('.');
  if (flag.name != "set" || dot >= flag.value.find('=')) return std::nullopt;
  return flag.value.substr(0, dot);
}

std::vector<std::string> Step::written_keys() const {
  return operation->bakes() ? std::vector<std::string>{"output"} : keys_of_files(*this, true);
}

std::vector<std::string> Step::read_keys() const { return keys_of_files(*this, false); }

void check_files(const std::vector<Step>& steps) {
  std::vector<std::filesystem::path> written;
  const auto is_made = [&](const std::filesystem::path& file) {
    return std::ranges::any_of(written, [&](const std::filesystem::path& place) {
      return !file.lexically_relative(place).string().starts_with("..");
    });
  };
  for (const Step& step : steps) {
    within(step.name, [&] {
      for (const std::string& key : step.read_keys()) {
        const std::filesystem::path file = step.settings.path(key).value_or("");
        std::error_code failure;
        if (!std::filesystem::exists(file, failure) && !failure && !is_made(identity_of(file)))
          throw InputError(concat("cannot read ", formats::quote(file),
                                  ": it is not there, and no earlier step writes it"));
      }
      for (const std::string& key : step.written_keys()) {
        const std::filesystem::path file = step.settings.path(key).value_or("");
        if (!step.operation->bakes() && std::ranges::count(written, identity_of(file)) > 0)
          throw InputError(concat(formats::quote(file), " is named for two purposes; rename one"));
        written.push_back(identity_of(file));
      }
    });
  }
}

bool is_pipeline(const Config& config) {
  const auto has = [&](const char* key) {
    return std::ranges::count(config.values, key, &Options::value_type::first) > 0;
  };
  const auto* tables = find_item<Value::List>(config.values, "step");
  if (has("operation") && tables != nullptr && !tables->empty() &&
      tables->front().type() == ValueType::table) {
    throw InputError(concat(config.place_of("operation"),
                            ": a config with [[step]] tables has its 'operation' in each of them"));
  }
  if (has("steps") && !has("step") && !has("operation"))
    throw InputError(concat(config.place_of("steps"),
                            ": the key 'operation' is required, or [[step]] tables, with no s"));
  return has("step") && !has("operation");
}

std::vector<Step> read_steps(const Registry& registry, Config config, const CommandLine& line,
                             Console& console) {
  const Value tables = config.take("step");
  if (tables.type() != ValueType::list || tables.get<Value::List>().empty())
    throw InputError(concat(config.place_of("step"), ": the key 'step' must be [[step]] tables"));
  Settings(config, line_for(".", line)).resolve(host_options());

  std::vector<Step> steps;
  std::vector<std::string> names;
  for (const Value& table : tables.get<Value::List>()) {
    Config own = config_of_step(config, steps.size(), table);
    const Value given = own.take("name");
    const auto* operation = find_item<std::string>(own.values, "operation");
    const std::string name = given != Value()       ? to_string(given)
                             : operation != nullptr ? *operation
                                                    : concat(steps.size() + 1);
    if (name.empty() || name.find_first_of(".=") != std::string::npos ||
        std::ranges::count(names, name) > 0) {
      throw InputError(concat(config.place_of(concat("step[", steps.size(), "].name")),
                              ": the step '", name,
                              "' needs a 'name' that no other has, with no . or = in it"));
    }
    names.push_back(name);
    steps.push_back(
        within(name, [&] { return read_step(registry, name, own, line, steps, console); }));
  }
  for (const CommandLine::Entry& flag : line.flags) {
    if (const auto name = step_set_by(flag); name && std::ranges::count(names, *name) == 0)
      throw InputError(concat("--set names no step '", *name, '\'', did_you_mean(*name, names)));
  }
  require_outputs_used(steps);
  return steps;
}

}  // namespace weft::cli
