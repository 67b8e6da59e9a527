#include "runs/pipelines/steps.hpp"

#include "files/files.hpp"
#include "image/image_array.hpp"
#include "runs/checkpoints/resume.hpp"
#include "runs/jobs/ports.hpp"

namespace weft::io {
namespace {

bool is_for_whole_run(const std::string& key) { return key == "report" || key == "plugin"; }

/// The steps that have been read so far.
struct EarlierSteps {
  std::vector<Step> all;
  std::map<std::string, std::size_t> by_name;
  std::map<std::filesystem::path, std::size_t> by_folder;  // The last step to write each.

  void add(Step step) {
    by_name[step.name] = all.size();
    if (step.operation->bakes())
      by_folder[formats::real_path(step.settings.path("output").value_or(""))] = all.size();
    all.push_back(std::move(step));
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> found(all.size());
    std::ranges::transform(all, found.begin(), &Step::name);
    return found;
  }
};

/// The config of one step: the keys at the top of the file, and then its own.
Config config_of_step(const Config& config, std::size_t number, const Value& table) {
  const std::string path = concat("step[", number, ']');
  if (table.type() != ValueType::table)
    throw InputError(concat(config.place_of(path), ": the key 'step' must be [[step]] tables"));
  Options values = config.values();
  for (const auto& item : table.get<Options>()) {
    if (is_for_whole_run(item.first)) {
      throw InputError(concat(config.place_of(concat(path, '.', item.first)), ": the key '",
                              item.first,
                              "' is for the whole run; move it above the first [[step]]"));
    }
    values.push_back(item);
  }
  return config.part(path, std::move(values));
}

/// The STEP of a key "STEP.KEY"; nothing for any other key.
std::optional<std::string> step_in_key(const std::string& key) {
  const std::size_t dot = key.find('.');
  return dot != std::string::npos ? std::optional(key.substr(0, dot)) : std::nullopt;
}

bool is_for_folders(const std::string& key) { return key == "resume" || key == "overwrite"; }

/// The overrides that hold for one step. Those for folders are left out until its `operation` is
/// known.
Options overrides_for(const std::string& step, const Options& overrides,
                      const OperationInfo* operation = nullptr) {
  Options own;
  for (const auto& [key, value] : overrides) {
    const auto named = step_in_key(key);
    if (named == step) own.emplace_back(key.substr(step.size() + 1), value);
    if (!named && !is_for_folders(key)) own.emplace_back(key, value);
    if (operation == nullptr) continue;
    if (key == "resume" && has_checkpoint(*operation)) own.emplace_back(key, value);
    if (key == "overwrite" && operation->bakes())
      own.emplace_back(host_name(*operation, key), value);
  }
  return own;
}

/// Resolves "@STEP" or "@STEP.PORT" for an input that has these forms.
Link link_to(const std::string& text, const std::vector<PortInfo>& inputs,
             const EarlierSteps& earlier) {
  const std::size_t dot = text.find('.');
  const std::string name = text.substr(1, dot - 1);
  const auto step = earlier.by_name.find(name);
  if (step == earlier.by_name.end()) {
    const std::vector<std::string> names = earlier.names();
    throw InputError(concat(excerpt(text), " names no earlier step",
                            names.empty() ? "" : concat(", such as ", join(names)),
                            "; for a file, write ", excerpt("./" + text)));
  }
  const OperationInfo& source = *earlier.all[step->second].operation;
  if (source.bakes())
    throw InputError(concat('\'', text, "' writes a folder; name a file in that"));
  const auto port = std::ranges::find_if(source.ports, [&](const PortInfo& one) {
    return one.role == PortRole::output &&
           (dot == std::string::npos || one.name == text.substr(dot + 1));
  });
  if (port == source.ports.end()) {
    throw InputError(concat(excerpt(text), " names no output of '", source.name, "'; `weft ",
                            source.name, " --help` lists them"));
  }
  for (const bool converts : {false, true}) {
    for (const PortInfo& from : forms_of(source, port->name)) {
      for (const PortInfo& to : inputs) {
        if (from.kind == to.kind || (converts && formats::is_convertible(from.kind, to.kind)))
          return {step->second, from, to};
      }
    }
  }
  throw InputError(
      concat("what '", text, "' gives does not suit the input '", inputs[0].name, '\''));
}

/// A step may resume the folder of an earlier step, which has yet to write its checkpoint.
void inherit_options(Step& step, const EarlierSteps& earlier) {
  const auto folder = folder_to_resume(*step.operation, step.settings);
  if (!folder) return;
  if (const auto first = earlier.by_folder.find(formats::real_path(*folder));
      first != earlier.by_folder.end()) {
    const Step& writer = earlier.all[first->second];
    step.settings.inherit(options_to_pass_on(*writer.operation, writer.settings),
                          all_options(*step.operation));
  } else {
    inherit_stored_options(*step.operation, step.settings);
  }
}

Step read_step(const Registry& registry, const std::string& name, const Config& config,
               const Options& overrides, const EarlierSteps& earlier, Session& session) {
  Step step{name, nullptr, {config, overrides_for(name, overrides)}};
  const std::string operation = step.settings.operation();
  step.settings.resolve_known(host_options());
  const std::string backend = step.settings.value("backend").get<std::string>();
  if (const auto ranks = registry.connect(backend); ranks->ranks() > session.ranks().ranks())
    session.join(ranks);
  step.operation = &registry.describe(operation, backend);
  step.settings = {config, overrides_for(name, overrides, step.operation)};
  inherit_options(step, earlier);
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

/// Refuses a step whose only output is neither written nor passed on, which must be a mistake.
void require_outputs_used(const std::vector<Step>& steps) {
  std::vector<bool> is_linked(steps.size());
  for (const Step& step : steps) {
    for (const Link& link : step.links) is_linked[link.step] = true;
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const OptionInfo& port : port_options(*steps[i].operation)) {
      const auto forms = forms_of(*steps[i].operation, port.name);
      if (is_linked[i] || !port.required || forms.empty() || forms[0].role != PortRole::output ||
          steps[i].settings.path(port.name))
        continue;
      throw InputError(concat("step '", steps[i].name, "': its '", port.name,
                              "' goes nowhere; name a file, or use \"@", steps[i].name,
                              "\" in a later step"));
    }
  }
}

}  // namespace

Options shared_overrides(const Options& overrides) { return overrides_for(".", overrides); }

std::vector<std::string> Step::written_keys() const {
  return operation->bakes() ? std::vector<std::string>{"output"} : keys_of_files(*this, true);
}

std::vector<std::string> Step::read_keys() const { return keys_of_files(*this, false); }

bool is_pipeline(const Config& config) {
  const auto has = [&](const char* key) { return config.find(key) != nullptr; };
  const auto* tables = find_item<Value::List>(config.values(), "step");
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

std::vector<Step> read_steps(const Registry& registry, const Config& config,
                             const Options& overrides, Session& session) {
  const auto* tables = find_item<Value::List>(config.values(), "step");
  if (tables == nullptr || tables->empty())
    throw InputError(concat(config.place_of("step"), ": the key 'step' must be [[step]] tables"));
  Settings(config.without({"step"}), shared_overrides(overrides)).resolve(host_options());
  const Config shared = config.without({"step", "report", "plugin"});

  EarlierSteps steps;
  for (const Value& table : *tables) {
    check_stop();
    const Config own = config_of_step(shared, steps.all.size(), table);
    const Value* given = own.find("name");
    const auto* operation = find_item<std::string>(own.values(), "operation");
    const std::string name = given != nullptr       ? to_string(*given)
                             : operation != nullptr ? *operation
                                                    : concat(steps.all.size() + 1);
    if (name.empty() || name.find_first_of(".=") != std::string::npos ||
        steps.by_name.contains(name)) {
      throw InputError(concat(config.place_of(concat("step[", steps.all.size(), "].name")),
                              ": the step ", excerpt(name),
                              " needs a 'name' that no other has, with no . or = in it"));
    }
    steps.add(in_step(name, [&] {
      return read_step(registry, name, own.without({"name"}), overrides, steps, session);
    }));
  }
  for (const auto& [key, value] : overrides) {
    if (const auto name = step_in_key(key); name && !steps.by_name.contains(*name))
      throw InputError(
          concat("--set names no step ", excerpt(*name), did_you_mean(*name, steps.names())));
    if (is_for_folders(key) && steps.by_folder.empty())
      throw InputError(concat("--", key, " is for a step that writes a folder, and none does"));
  }
  require_outputs_used(steps.all);
  return std::move(steps.all);
}

}  // namespace weft::io
