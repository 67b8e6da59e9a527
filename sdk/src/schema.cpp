#include <weft/sdk/schema.hpp>

namespace weft {

SchemaBase::SchemaBase() = default;
SchemaBase::~SchemaBase() = default;

OptionInfo& SchemaBase::add_option(std::string_view name, std::string_view help,
                                   std::unique_ptr<OptionBinding> binding) {
  option_bindings_.push_back(std::move(binding));
  OptionInfo& option = options_.emplace_back();
  option.name = name;
  option.help = help;
  return option;
}

PortDetails SchemaBase::add_port(std::string_view name, std::string_view help, PortKind kind,
                                 PortRole role, std::unique_ptr<PortBinding> binding) {
  port_bindings_.push_back(std::move(binding));
  ports_.push_back({std::string(name), std::string(help), 0, kind, role});
  return PortDetails(ports_.back());
}

void SchemaBase::take_defaults_from(const void* initial) {
  const Options defaults = read_from(initial);
  for (std::size_t i = 0; i < options_.size(); ++i) {
    if (!options_[i].required) options_[i].default_value = defaults[i].second;
  }
}

void SchemaBase::all_may_change_midway() {
  for (OptionInfo& option : options_) option.change = std::max(option.change, Change::midway);
}

void SchemaBase::declare_table(OptionInfo& option) const {
  option.type = ValueType::table;
  option.fields = options_;
}

Options SchemaBase::read_from(const void* from) const {
  Options values;
  for (std::size_t i = 0; i < options_.size(); ++i) {
    values.emplace_back(options_[i].name, option_bindings_[i]->read(from, options_[i]));
  }
  return values;
}

void SchemaBase::write_to(const Options& resolved, void* to) const {
  for (std::size_t i = 0; i < options_.size(); ++i) {
    option_bindings_[i]->write(resolved.at(i).second, options_[i], to);
  }
}

void SchemaBase::write_ports_to(const weft_data* ports, void* to) const {
  for (std::size_t i = 0; i < ports_.size(); ++i)
    port_bindings_[i]->write(abi::from_c(ports[i]), to);
}

void SchemaBase::connect(void* arguments, Operation& operation) const {
  for (std::size_t i = 0; i < ports_.size(); ++i) {
    port_bindings_[i]->connect(ports_[i].name, arguments, operation);
  }
}

}  // namespace weft
