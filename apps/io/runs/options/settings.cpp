#include "runs/options/settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "runs/folders/folder_terms.hpp"
#include "runs/options/file_flags.hpp"

namespace weft::io {
namespace {

OptionInfo make_option(std::string name, char flag, ValueType type, Value default_value,
                       std::string help) {
  return {.name = std::move(name),
          .help = std::move(help),
          .flag = flag,
          .type = type,
          .default_value = std::move(default_value)};
}

OptionInfo bounded(OptionInfo option, double minimum, double maximum) {
  option.minimum = minimum;
  option.maximum = maximum;
  return option;
}

OptionInfo listed(OptionInfo option) {
  option.length = WEFT_ANY_LENGTH;
  return option;
}

bool has(const Options& options, const std::string& name) {
  return std::ranges::find(options, name, &Options::value_type::first) != options.end();
}

bool declares(const std::vector<OptionInfo>& options, const std::string& name) {
  return std::ranges::find(options, name, &OptionInfo::name) != options.end();
}

/// Turns integers into text, for an option that takes a name or a number.
Value numbers_as_text(const Value& value) {
  if (value.type() == ValueType::integer) return to_string(value);
  if (value.type() != ValueType::list) return value;
  Value::List items = value.get<Value::List>();
  for (Value& item : items) item = numbers_as_text(item);
  return items;
}

/// Converts a value to the option's declared type. Text for a table is parsed as TOML, as after
/// --set.
Value as_declared(const OptionInfo& option, const Value& value) {
  if (option.type == ValueType::text && (option.name == "hdu" || option.name == "columns"))
    return numbers_as_text(value);
  const auto* text = value.get_if<std::string>();
  if (option.type != ValueType::table || text == nullptr) return value;
  try {
    return parse_setting(*text);
  } catch (const InputError& failure) {
    throw OptionError(option.name, failure.what());
  }
}

std::vector<OptionInfo> own_options(const OperationInfo& operation) {
  std::vector<OptionInfo> options = port_options(operation);
  options.insert(options.end(), operation.options.begin(), operation.options.end());
  return options;
}

}  // namespace

const std::vector<OptionInfo>& host_options() {
  using enum ValueType;
  static const std::vector<OptionInfo> options{
      make_option("backend", 'b', text, "auto",
                  "one from `weft list`, or the best one for the job"),
      bounded(make_option("threads", 'c', integer, 0, "CPU threads; 0 lets the backend choose"), 0,
              1024),
      bounded(make_option("device", 0, integer, {},
                          "a GPU's number in `weft doctor`; if not given, a machine's ranks take "
                          "its GPUs in turn"),
              0, 0x7FFFFFFF),
      bounded(make_option("block-size", 'z', integer, 0,
                          "GPU threads in a block; 0 lets the backend choose"),
              0, 0x7FFFFFFF),
      make_option("report", 0, text, {}, "a JSON file to write the time and the metrics to"),
      bounded(make_option("repeat", 0, integer, 1, "runs to take the median time of"), 1, 1e6),
      listed(make_option("plugin", 0, text, Value::List{},
                         "a library or a folder of them to try first; may be repeated")),
  };
  return options;
}

std::vector<PortInfo> file_ports(const OperationInfo& operation) {
  std::vector<PortInfo> ports = operation.ports;
  std::erase_if(ports, [&](const PortInfo& port) {
    const bool is_in_folder =
        operation.bakes() && (port.role == PortRole::output || port.kind == PortKind::checkpoint);
    return is_in_folder || !port.form_of.empty() || port.kind == PortKind::meshes;
  });
  return ports;
}

std::vector<OptionInfo> port_options(const OperationInfo& operation) {
  std::vector<OptionInfo> options;
  const std::vector<PortInfo> ports = file_ports(operation);
  const auto outputs = std::ranges::count(ports, PortRole::output, &PortInfo::role);
  for (const PortInfo& port : ports) {
    options.push_back(make_option(port.name, port.flag, ValueType::text, {}, port.help));
    // If there are several outputs, the user may want only some.
    options.back().required =
        port.role == PortRole::input || (port.role == PortRole::output && outputs == 1);
  }
  return options;
}

bool has_checkpoint(const OperationInfo& operation) {
  return operation.bakes() && std::ranges::any_of(operation.ports, [](const PortInfo& port) {
           return port.kind == PortKind::checkpoint && port.role == PortRole::output;
         });
}

std::vector<OptionInfo> folder_options(const OperationInfo& operation) {
  using enum ValueType;
  if (!operation.bakes()) return {};
  const bool has_frames = operation.kind != Kind::solver;
  const std::string csv = terms_for(operation).table;
  std::vector options{
      make_option("output", 'o', text, {},
                  concat("the folder for the ", has_frames ? "frames, " : "results, ", csv,
                         " and the checkpoint"))};
  options[0].required = true;
  OptionInfo write = listed(make_option("write", 0, text, {}, "what each frame gets"));
  Value::List usual;
  for (const PortInfo& port : operation.ports) {
    if (port.series == Series::usual) usual.emplace_back(port.name);
    if (port.series == Series::usual || port.series == Series::on_request) {
      write.choices.push_back(port.name);
      write.help += concat("; ", port.name, ": ", port.help);
    }
    if (port.kind == PortKind::checkpoint && port.role == PortRole::output) {
      options.push_back(make_option(
          "resume", 0, boolean, false,
          "go on from the folder's checkpoint, with its options unless they are given anew"));
      options.push_back(bounded(make_option("checkpoint-every", 0, integer, 10,
                                            concat(has_frames ? "frames" : "rows of " + csv,
                                                   "; 0 for only the last, and after Ctrl-C")),
                                0, 1e18));
    }
  }
  write.default_value = usual;
  if (!write.choices.empty()) options.insert(options.begin() + 1, write);
  options.push_back(make_option(
      host_name(operation, "overwrite"), 0, boolean, false,
      "discard the files of an earlier run in the folder, and do not move them to earlier-N"));
  return options;
}

std::string host_name(const OperationInfo& operation, std::string name) {
  const std::vector<OptionInfo> own = own_options(operation);
  while (declares(own, name)) name.insert(0, "weft-");
  return name;
}

std::vector<OptionInfo> renamed_for(const OperationInfo& operation, std::vector<OptionInfo> hosts) {
  const std::vector<OptionInfo> own = own_options(operation);
  for (OptionInfo& option : hosts) {
    option.name = host_name(operation, option.name);
    if (std::ranges::count(own, option.flag, &OptionInfo::flag) > 0) option.flag = 0;
  }
  return hosts;
}

std::vector<OptionInfo> all_options(const OperationInfo& operation, Outputs outputs) {
  std::vector<OptionInfo> options = port_options(operation);
  std::ranges::copy(folder_options(operation), std::back_inserter(options));
  for (OptionInfo& option : options) {
    const auto port = std::ranges::find(operation.ports, option.name, &PortInfo::name);
    if (outputs == Outputs::optional &&
        (port == operation.ports.end() || port->role == PortRole::output))
      option.required = false;
  }
  options.insert(options.end(), operation.options.begin(), operation.options.end());
  std::ranges::copy(file_flags(operation), std::back_inserter(options));
  // The host's options are read before the operation is known, so they cannot be renamed. No more
  // may be added, since they would take names from existing operations.
  std::vector<OptionInfo> reserved = host_options();
  reserved.insert(reserved.end(), {{"help", "", 'h'}, {"version", ""}, {"set", ""}});
  for (const OptionInfo& own : reserved) {
    for (const OptionInfo& option : options) {
      if (option.name == own.name || (option.flag != 0 && option.flag == own.flag)) {
        throw Error(concat("'", operation.name, "' cannot be run from here: its option --",
                           option.name, " clashes with weft's own --", own.name));
      }
    }
  }
  std::ranges::copy(host_options(), std::back_inserter(options));
  return options;
}

Settings::Settings(std::optional<Config> config, Options overrides)
    : config_(std::move(config)), overrides_(std::move(overrides)) {}

std::vector<const Options*> Settings::layers() const {
  if (!config_) return {&inherited_.values, &overrides_};
  return {&inherited_.values, &config_->values(), &overrides_};
}

Options Settings::given_for(const std::vector<OptionInfo>& declared) const try {
  Options given;
  for (const Options* layer : layers()) {
    for (const auto& [name, value] : *layer) {
      const auto option = std::ranges::find(declared, name, &OptionInfo::name);
      if (option != declared.end()) given.emplace_back(name, as_declared(*option, value));
    }
  }
  return given;
} catch (const OptionError& failure) {
  throw InputError(describe(failure));
}

std::string Settings::operation() const {
  OptionInfo key = make_option("operation", 0, ValueType::text, {}, "");
  key.required = true;
  Options given = given_for({key});
  // Without the key, one that looks like it is reported as misspelt.
  for (const Options* layer : layers()) {
    for (const auto& [name, value] : *layer) {
      if (given.empty() && near_miss(name, {key.name})) given.emplace_back(name, Value());
    }
  }
  Settings early = *this;
  early.check({key}, given);
  return early.value(key.name).get<std::string>();
}

void Settings::resolve(const std::vector<OptionInfo>& declared) {
  for (const Options* layer : layers()) {
    for (const auto& [name, value] : *layer) {
      const bool is_known = declares(declared, name) || (config_ && name == "operation");
      if (!is_known) check(declared, {{name, Value()}});  // Throws, with the nearest name.
    }
  }
  resolve_known(declared);
}

void Settings::resolve_known(const std::vector<OptionInfo>& declared) {
  check(declared, given_for(declared));
}

void Settings::inherit(StoredOptions earlier, std::vector<OptionInfo> declared) {
  std::erase_if(earlier.values, [&](const auto& item) {
    return is_given(item.first) || !declares(declared, item.first);
  });
  std::erase_if(declared,
                [&](const OptionInfo& option) { return !has(earlier.values, option.name); });
  inherited_ = std::move(earlier);
  resolve_known(declared);
}

void Settings::check(const std::vector<OptionInfo>& declared, const Options& given) try {
  for (auto& [name, value] : weft::resolve(declared, given))
    resolved_[name] = std::make_shared<Value>(std::move(value));
} catch (const OptionError& failure) {
  throw InputError(describe(failure));
}

std::string Settings::describe(const OptionError& failure) const {
  const std::string& key = failure.key();
  const std::string name = key.substr(0, key.find_first_of(".["));
  if (has(inherited_.values, name) && !is_given(name)) {
    return concat(inherited_.source, ": the option ", excerpt(key, 80), ' ', failure.cause(),
                  "; give --", name, " anew");
  }
  if (!config_ || has(overrides_, name)) {
    return concat("--", abridge(key.find('.') == std::string::npos ? name : key, 80), ' ',
                  failure.cause());
  }
  return concat(config_->place_of(key), ": the key ", excerpt(key, 80), ' ', failure.cause());
}

bool Settings::is_given(const std::string& name) const {
  return has(overrides_, name) || (config_ && config_->find(name) != nullptr);
}

std::filesystem::path Settings::base_of(const std::string& name) const {
  if (has(overrides_, name)) return {};
  if (config_ && config_->find(name) != nullptr) return config_->file().parent_path();
  const auto base = inherited_.bases.find(name);
  return base != inherited_.bases.end() ? base->second : std::filesystem::path();
}

void Settings::replace(const std::string& name, const Value& value) {
  resolved_[name] = std::make_shared<Value>(value);
  overrides_.emplace_back(name, value);
}

const Value& Settings::value(const std::string& name) const {
  const auto found = resolved_.find(name);
  if (found == resolved_.end()) throw Error(concat("the setting '", name, "' is not declared"));
  return *found->second;
}

std::filesystem::path Settings::locate(const std::string& name, const Value& text) const {
  std::string spelled = text.get<std::string>();
  // The shell does not expand ~ in a config, or after a =.
  if (const char* home = std::getenv("HOME"); home != nullptr && spelled.starts_with("~/"))
    spelled.replace(0, 1, home);
  if (spelled.empty() || spelled.find('\0') != std::string::npos)
    throw InputError(describe({name, "must name a file"}));
  return base_of(name) / spelled;
}

std::optional<std::filesystem::path> Settings::path(const std::string& name) const {
  if (value(name).type() == ValueType::none) return std::nullopt;
  return locate(name, value(name));
}

std::vector<std::filesystem::path> Settings::paths(const std::string& name) const {
  std::vector<std::filesystem::path> all;
  for (const Value& item : value(name).get<Value::List>()) all.push_back(locate(name, item));
  return all;
}

Placement placement_from(const Settings& settings) {
  const auto number = [&](const char* name) {
    return static_cast<int>(settings.value(name).get<Index>());
  };
  return {.backend = settings.value("backend").get<std::string>(),
          .threads = number("threads"),
          .device =
              settings.value("device") == Value() ? std::nullopt : std::optional(number("device")),
          .block_size = number("block-size")};
}

}  // namespace weft::io
