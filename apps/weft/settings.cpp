#include "settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "wording.hpp"

namespace weft::cli {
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

/// For an option that takes a name or a number.
Value numbers_as_text(const Value& value) {
  if (value.type() == ValueType::integer) return to_string(value);
  if (value.type() != ValueType::list) return value;
  Value::List items = value.get<Value::List>();
  for (Value& item : items) item = numbers_as_text(item);
  return items;
}

}  // namespace

const std::vector<OptionInfo>& host_options() {
  using enum ValueType;
  static const std::vector<OptionInfo> options{
      make_option("backend", 'b', text, "auto", "one from `weft list`, or the best usable one"),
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
    // Of several outputs, a user may want only some.
    options.back().required =
        port.role == PortRole::input || (port.role == PortRole::output && outputs == 1);
  }
  return options;
}

std::vector<OptionInfo> folder_options(const OperationInfo& operation) {
  using enum ValueType;
  if (!operation.bakes()) return {};
  const bool has_frames = operation.kind != Kind::solver;
  const std::string csv = wording_for(operation).table;
  std::vector options{make_option(
      "output", 'o', text, {},
      concat("for the ", has_frames ? "frames, " : "results, ", csv, " and the checkpoint"))};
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
      options.push_back(
          make_option("resume", 0, boolean, false, "go on from the folder's checkpoint"));
      options.push_back(bounded(make_option("checkpoint-every", 0, integer, 10,
                                            concat(has_frames ? "frames" : "rows of " + csv,
                                                   "; 0 for only the last, and after Ctrl-C")),
                                0, 1e18));
    }
  }
  write.default_value = usual;
  if (!write.choices.empty()) options.insert(options.begin() + 1, write);
  return options;
}

std::vector<OptionInfo> reading_options(const OperationInfo& operation) {
  const bool takes_array = std::ranges::any_of(operation.ports, [](const PortInfo& port) {
    return port.role != PortRole::output && port.kind == PortKind::array;
  });
  if (!takes_array) return {};
  return {make_option("hdu", 0, ValueType::text, {},
                      "of a FITS file, counted from 0; if not given, the first with an image"),
          listed(make_option("columns", 0, ValueType::text, Value::List{},
                             "of a CSV file, counted from 1; if not given, all that are signals"))};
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
  std::vector<OptionInfo> hosts = reading_options(operation);
  hosts.insert(hosts.end(), host_options().begin(), host_options().end());
  for (const Flag& own : flags_for(hosts)) {
    for (const OptionInfo& option : options) {
      if (option.name == own.name || (option.flag != 0 && option.flag == own.letter)) {
        throw Error(concat("'", operation.name, "' cannot be run from here: its option --",
                           option.name, " clashes with weft's own --", own.name));
      }
    }
  }
  options.insert(options.end(), hosts.begin(), hosts.end());
  return options;
}

std::vector<Flag> flags_for(const std::vector<OptionInfo>& options) {
  using enum Flag::Takes;
  std::vector<Flag> flags{{"help", 'h', nothing}, {"version", 0, nothing}, {"set", 0, value}};
  for (const OptionInfo& option : options) {
    const bool is_switch = option.type == ValueType::boolean && option.length == WEFT_SCALAR;
    flags.push_back({option.name, option.flag, is_switch ? optional_value : value});
  }
  return flags;
}

Settings::Settings(const std::optional<Config>& config, const CommandLine& line) : config_(config) {
  Value::List plugins;
  for (const auto& [name, text] : line.flags) {
    if (name == "plugin") {
      plugins.emplace_back(text);
    } else if (name == "set") {
      const std::size_t equals = text.find('=');
      if (equals == std::string::npos) {
        throw InputError(concat("--set takes KEY=VALUE, not '", text, "'"));
      }
      typed_.emplace_back(text.substr(0, equals), parse_setting(text.substr(equals + 1)));
    } else {
      typed_.emplace_back(name, text);
    }
  }
  if (!plugins.empty()) typed_.emplace_back("plugin", plugins);
  if (config_) given_ = config_->values;
  given_.insert(given_.end(), typed_.begin(), typed_.end());
}

std::string Settings::operation() const {
  Settings early = *this;
  OptionInfo key = make_option("operation", 0, ValueType::text, {}, "");
  key.required = true;
  // Without the key, those that look like it are checked too, to be reported as misspelt.
  const std::size_t slips = has(given_, key.name) ? 0 : 3;
  std::erase_if(early.given_,
                [&](const auto& item) { return edit_distance(item.first, key.name) > slips; });
  early.check({key}, early.given_);
  return early.value(key.name).get<std::string>();
}

void Settings::resolve(const std::vector<OptionInfo>& declared) {
  if (config_) std::erase_if(given_, [](const auto& item) { return item.first == "operation"; });
  // Text for a table is TOML, as after --set.
  for (auto& [name, value] : given_) {
    const auto option = std::ranges::find(declared, name, &OptionInfo::name);
    if (option == declared.end()) continue;
    if (option->type == ValueType::text && (name == "hdu" || name == "columns")) {
      value = numbers_as_text(value);
    }
    if (option->type != ValueType::table) continue;
    if (const auto* text = value.get_if<std::string>()) value = parse_setting(*text);
  }
  check(declared, given_);
}

void Settings::resolve_known(const std::vector<OptionInfo>& declared) {
  Options known = given_;
  std::erase_if(known, [&](const auto& item) { return !declares(declared, item.first); });
  check(declared, known);
}

void Settings::check(const std::vector<OptionInfo>& declared, const Options& given) {
  try {
    resolved_ = weft::resolve(declared, given);
  } catch (const OptionError& failure) {
    throw InputError(describe(failure));
  }
}

bool Settings::is_from_config(const std::string& name) const {
  return config_ && has(config_->values, name) && !has(typed_, name);
}

std::string Settings::describe(const OptionError& failure) const {
  const std::string& key = failure.key();
  const std::string name = key.substr(0, key.find_first_of(".["));
  if (!config_ || has(typed_, name)) {
    return concat("--", key.find('.') == std::string::npos ? name : key, ' ', failure.cause());
  }
  return concat(config_->place_of(key), ": the key '", key, "' ", failure.cause());
}

bool Settings::is_given(const std::string& name) const { return has(given_, name); }

void Settings::replace(const std::string& name, const Value& value) {
  std::ranges::find(resolved_, name, &Options::value_type::first)->second = value;
  typed_.emplace_back(name, value);
}

const Value& Settings::value(const std::string& name) const {
  const auto found = std::ranges::find(resolved_, name, &Options::value_type::first);
  if (found == resolved_.end()) throw Error(concat("the setting '", name, "' is not declared"));
  return found->second;
}

std::filesystem::path Settings::locate(const std::string& name, const Value& text) const {
  std::string spelled = text.get<std::string>();
  // No shell has seen a path in a config, or after a =.
  if (const char* home = std::getenv("HOME"); home != nullptr && spelled.starts_with("~/"))
    spelled.replace(0, 1, home);
  const std::filesystem::path path = spelled;
  if (path.empty()) throw InputError(describe({name, "must name a file"}));
  return config_ && is_from_config(name) ? config_->file.parent_path() / path : path;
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

}  // namespace weft::cli
