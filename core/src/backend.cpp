// Reads a plugin's tables, and trusts none of them.
#include <weft/backend.hpp>

#include <weft/error.hpp>
#include <weft/options.hpp>
#include <weft/system.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace weft {
namespace {

constexpr int max_table_nesting = 16;

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::vector<std::string> texts_of(const char* const* list) {
  const auto items = abi::items_of(list);
  return {items.begin(), items.end()};
}

/// Every field that this host knows is part of version 1.0, so a shorter table is a broken one.
template <class Table>
void check_header(const Table& table, const char* what) {
  if (table.size < sizeof(Table)) {
    throw Error(concat("its ", what, " table has ", table.size, " bytes, not the ", sizeof(Table),
                       " or more of ABI ", WEFT_ABI_MAJOR));
  }
  if (text_of(table.name).empty()) throw Error(concat("its ", what, " table has no name"));
}

void check_code(const char* name, const char* what, int code, int first, int last) {
  if (code < first || code > last) {
    throw Error(concat("'", name, "' has an unknown ", what, ", ", code));
  }
}

OptionInfo read_option(const weft_option& raw, int nesting) {
  check_header(raw, "option");
  check_code(raw.name, "type", raw.type, WEFT_VALUE_BOOLEAN, WEFT_VALUE_TABLE);
  if (raw.type == WEFT_VALUE_LIST)
    throw Error(concat("'", raw.name, "' has the type of a list; give its items' and a length"));
  if (raw.minimum > raw.maximum)
    throw Error(concat("'", raw.name, "' has a minimum above its maximum"));
  if (nesting > max_table_nesting) throw Error(concat("'", raw.name, "' is nested too deeply"));
  OptionInfo option;
  option.name = raw.name;
  option.help = text_of(raw.help);
  option.flag = raw.flag;
  option.type = static_cast<ValueType>(raw.type);
  option.length = raw.length;
  option.required = raw.required != 0;
  option.default_value = abi::from_c(raw.default_value);
  if (raw.minimum != 0 || raw.maximum != 0) {
    option.minimum = raw.minimum;
    option.maximum = raw.maximum;
  }
  option.choices = texts_of(raw.choices);
  option.read_into = text_of(raw.read_into);
  for (const weft_option* field : abi::items_of(raw.fields)) {
    option.fields.push_back(read_option(*field, nesting + 1));
  }
  return option;
}

PortInfo read_port(const weft_port& raw) {
  check_header(raw, "port");
  check_code(raw.name, "kind", raw.kind, WEFT_PORT_IMAGE, WEFT_PORT_GRIDS);
  check_code(raw.name, "series", raw.series, WEFT_SERIES_NONE, WEFT_SERIES_LATEST);
  check_code(raw.name, "role", raw.role, WEFT_PORT_INPUT, WEFT_PORT_OUTPUT);
  return {raw.name,
          text_of(raw.help),
          raw.flag,
          static_cast<PortKind>(raw.kind),
          static_cast<PortRole>(raw.role),
          text_of(raw.form_of),
          static_cast<Series>(raw.series)};
}

void check_form(const PortInfo& form, const std::vector<PortInfo>& earlier) {
  const auto port = std::ranges::find(earlier, form.form_of, &PortInfo::name);
  if (port == earlier.end() || port->role != form.role || !port->form_of.empty()) {
    throw Error(concat("'", form.name, "' is a form of '", form.form_of,
                       "', which is no earlier port of the same role"));
  }
}

void check_read_into(const OptionInfo& option, const std::vector<PortInfo>& ports) {
  for (const OptionInfo& field : option.fields) check_read_into(field, ports);
  if (option.read_into.empty()) return;
  const auto port = std::ranges::find(ports, option.read_into, &PortInfo::name);
  if (port == ports.end() || port->kind != PortKind::meshes || port->role == PortRole::output) {
    throw Error(concat("'", option.name, "' is read into '", option.read_into,
                       "', which is no input of meshes"));
  }
}

/// Options and ports share one set of flags.
void check_distinct_names(const OperationInfo& operation) {
  std::set<std::string> taken;
  const auto take = [&](const std::string& name) {
    if (!taken.insert(name).second) {
      throw Error(concat("'", operation.name, "' declares ", name, " twice"));
    }
  };
  const auto take_all = [&](const auto& declarations) {
    for (const auto& declaration : declarations) {
      take("--" + declaration.name);
      if (declaration.flag != 0) take({'-', declaration.flag});
    }
  };
  take_all(operation.options);
  take_all(operation.ports);
}

OperationInfo read_operation(const weft_operation& raw) {
  check_header(raw, "operation");
  check_code(raw.name, "kind", raw.kind, WEFT_SOLVER, WEFT_SIMULATOR);
  if (raw.create == nullptr || raw.start == nullptr || raw.step == nullptr ||
      raw.publish == nullptr || raw.destroy == nullptr) {
    throw Error(concat("'", raw.name, "' lacks one of its five functions"));
  }
  OperationInfo operation{raw.name, text_of(raw.summary), static_cast<Kind>(raw.kind), {}, {}};
  for (const weft_option* option : abi::items_of(raw.options)) {
    operation.options.push_back(read_option(*option, 0));
  }
  for (const weft_port* port : abi::items_of(raw.ports)) {
    PortInfo info = read_port(*port);
    if (!info.form_of.empty()) check_form(info, operation.ports);
    operation.ports.push_back(std::move(info));
  }
  for (const OptionInfo& option : operation.options) check_read_into(option, operation.ports);
  check_distinct_names(operation);
  return operation;
}

const weft_plugin* open_plugin(const std::filesystem::path& library) {
  const auto entry =
      reinterpret_cast<decltype(&weft_plugin_entry)>(load_symbol(library, "weft_plugin_entry"));
  weft_error error{};
  const weft_plugin* plugin = nullptr;
  abi::guard(&error, [&] { plugin = entry(&error); });  // In case it throws against the rules.
  if (plugin == nullptr) throw Error("it failed to describe itself: " + abi::message_of(error));
  if (plugin->abi_major != WEFT_ABI_MAJOR) {
    throw Error(concat("it was built for ABI ", plugin->abi_major, " and this host has ABI ",
                       WEFT_ABI_MAJOR, "; rebuild it"));
  }
  check_header(*plugin, "plugin");
  return plugin;
}

}  // namespace

Backend::Backend(std::filesystem::path library)
    : library_(std::move(library)), plugin_(open_plugin(library_)) {
  for (const weft_operation* raw : abi::items_of(plugin_->operations)) {
    OperationInfo operation = read_operation(*raw);
    if (find(operation.name) != nullptr) throw Error(concat("it offers '", raw->name, "' twice"));
    operations_.push_back(std::move(operation));
  }
}

std::string Backend::summary() const { return text_of(plugin_->summary); }

std::vector<std::string> Backend::aliases() const { return texts_of(plugin_->aliases); }

std::string Backend::stands_in_for() const { return text_of(plugin_->stands_in_for); }

bool Backend::answers_to(const std::string& name) const {
  return name == plugin_->name || std::ranges::count(aliases(), name) > 0;
}

const OperationInfo* Backend::find(const std::string& operation) const {
  const auto found = std::ranges::find(operations_, operation, &OperationInfo::name);
  return found != operations_.end() ? &*found : nullptr;
}

const Backend::Probe& Backend::probe() const {
  std::call_once(probed_, [this] {
    if (plugin_->probe == nullptr) return;
    const auto found = [](void* list, const char* device) {
      static_cast<Probe*>(list)->devices.push_back(text_of(device));
    };
    try {
      abi::call(plugin_->probe, plugin_, +found, &probe_);
    } catch (const std::exception& failure) {
      probe_.usable = false;
      probe_.reason = failure.what();
    }
  });
  return probe_;
}

int Backend::threads(int requested, int cores) const {
  return plugin_->threads != nullptr ? std::max(1, plugin_->threads(plugin_, requested, cores)) : 1;
}

std::shared_ptr<Communicator> Backend::connect() const {
  const weft_communicator* communicator = nullptr;
  abi::call(plugin_->connect, plugin_, &communicator);
  if (communicator == nullptr || communicator->size < sizeof(weft_communicator) ||
      communicator->all_gather == nullptr || communicator->exchange == nullptr) {
    throw Error(concat("'", name(), "' gave no whole communicator"));
  }
  return std::make_shared<abi::RemoteCommunicator>(*communicator);
}

weft_instance Backend::instantiate(const std::string& operation, const Options& options,
                                   const weft_host& host) const {
  const OperationInfo* info = find(operation);
  if (info == nullptr) throw InputError(concat("'", name(), "' does not offer '", operation, "'"));
  abi::ValueStore store;
  const weft_value table = store.to_c(resolve(info->options, options));
  weft_instance instance{plugin_->operations[info - operations_.data()], nullptr};
  abi::call(instance.operation->create, instance.operation, &host, &table, &instance.self);
  return instance;
}

}  // namespace weft
