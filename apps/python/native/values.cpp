#include "values.hpp"

namespace weft::python {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

}  // namespace

nb::object to_python(const std::string& text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape"));
}

std::string text_from(nb::handle text) {
  const nb::bytes encoded(
      checked(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape")));
  const std::string bytes(encoded.c_str(), encoded.size());
  if (bytes.find('\0') != std::string::npos)
    throw InputError(concat("the text ", excerpt(bytes), " has a zero byte in it"));
  return bytes;
}

Value value_from(nb::handle value) {
  if (value.is_none()) return {};
  if (nb::isinstance<nb::bool_>(value)) return nb::cast<bool>(value);
  if (nb::isinstance<nb::float_>(value)) return nb::cast<double>(value);
  if (nb::isinstance<nb::dict>(value)) return options_from(nb::borrow<nb::dict>(value));
  if (nb::isinstance<nb::list>(value)) {
    Value::List items;
    for (const nb::handle item : value) items.push_back(value_from(item));
    return items;
  }
  if (std::int64_t integer = 0; nb::try_cast(value, integer, false)) return integer;
  return text_from(nb::str(value));  // A larger int is then refused as the command refuses it.
}

Options options_from(const nb::dict& options) {
  Options table;
  for (const auto [key, item] : options) table.emplace_back(text_from(key), value_from(item));
  return table;
}

nb::object to_python(const Value& value) {
  switch (value.type()) {
    case ValueType::boolean:
      return nb::bool_(value.get<bool>());
    case ValueType::integer:
      return nb::int_(value.get<std::int64_t>());
    case ValueType::real:
      return nb::float_(value.get<double>());
    case ValueType::text:
      return to_python(value.get<std::string>());
    case ValueType::list:
      return list_of(value.get<Value::List>());
    case ValueType::table: {
      nb::dict table;
      for (const auto& [key, item] : value.get<Options>()) table[to_python(key)] = to_python(item);
      return table;
    }
    default:
      return nb::none();
  }
}

nb::dict to_python(const std::vector<Metric>& metrics) {
  const nb::dict values;
  for (const Metric& metric : metrics) values[to_python(metric.name)] = metric.value;
  return values;
}

nb::dict to_python(const OptionInfo& option) {
  const nb::dict fields;
  fields["name"] = to_python(option.name);
  fields["help"] = to_python(option.help);
  fields["type"] = static_cast<int>(option.type);
  fields["length"] = option.length;
  fields["required"] = option.required;
  fields["default"] = to_python(option.default_value);
  fields["choices"] = list_of(option.choices);
  fields["fields"] = list_of(option.fields);
  return fields;
}

nb::dict to_python(const PortInfo& port) {
  const nb::dict fields;
  fields["name"] = to_python(port.name);
  fields["help"] = to_python(port.help);
  fields["kind"] = static_cast<int>(port.kind);
  fields["role"] = static_cast<int>(port.role);
  fields["form_of"] = to_python(port.form_of);
  fields["series"] = static_cast<int>(port.series);
  return fields;
}

}  // namespace weft::python
