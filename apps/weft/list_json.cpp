// `weft list --json`: the backends and operations, for other programs to read.
#include <cmath>

#include "formats/json/json.hpp"
#include "help.hpp"
#include "inventory.hpp"

namespace weft::cli {
namespace {

Value::List list_of(const std::vector<std::string>& texts) { return {texts.begin(), texts.end()}; }

Options table_of(const OptionInfo& option);
Options table_of(const PortInfo& port);

template <class Item>
Value::List tables_of(const std::vector<Item>& items) {
  Value::List list;
  for (const Item& item : items) list.emplace_back(table_of(item));
  return list;
}

Options table_of(const OptionInfo& option) {
  Options table{{"name", option.name},
                {"type", name_of(option.type)},
                {"required", option.required},
                {"default", option.default_value},
                {"help", option.help}};
  if (option.length != WEFT_SCALAR) table.emplace_back("length", option.length);
  if (std::isfinite(option.minimum)) table.emplace_back("minimum", option.minimum);
  if (std::isfinite(option.maximum)) table.emplace_back("maximum", option.maximum);
  if (!option.choices.empty()) table.emplace_back("choices", list_of(option.choices));
  if (!option.fields.empty()) table.emplace_back("fields", tables_of(option.fields));
  return table;
}

Options table_of(const PortInfo& port) {
  Options table{{"name", port.name},
                {"kind", name_of(port.kind)},
                {"direction", port.role == PortRole::output ? "output" : "input"},
                {"required", port.role == PortRole::input && port.form_of.empty()},
                {"help", port.help}};
  if (!port.form_of.empty()) table.emplace_back("form_of", port.form_of);
  return table;
}

}  // namespace

std::string list_as_json(const Registry& registry) {
  Value::List backends;
  for (const auto& backend : registry.backends()) {
    backends.emplace_back(Options{{"name", backend->name()},
                                  {"aliases", list_of(backend->aliases())},
                                  {"summary", backend->summary()},
                                  {"rank", backend->rank()},
                                  {"family", backend->family()},
                                  {"library", backend->library().path().string()},
                                  {"usable", backend->probe().usable},
                                  {"operations", list_of(operations_on(registry, *backend))}});
  }
  Value::List operations;
  for (const OperationInfo* operation : registry.describe_all()) {
    operations.emplace_back(Options{{"name", operation->name},
                                    {"kind", name_of(operation->kind)},
                                    {"summary", operation->summary},
                                    {"ports", tables_of(operation->ports)},
                                    {"options", tables_of(operation->options)}});
  }
  return formats::format_indented(Options{{"backends", backends}, {"operations", operations}});
}

}  // namespace weft::cli
