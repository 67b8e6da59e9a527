// Converts options, attributes and descriptions to and from Python's plain types.
#pragma once

#include <weft/description.hpp>
#include <weft/operation.hpp>

#include "interpreter.hpp"

namespace weft::python {

/// Bytes that are not UTF-8 become surrogates, as in a file's name, and text_from() restores them.
nb::object to_python(const std::string& text);
std::string text_from(nb::handle text);

/// `value` is None, a bool, an int, a float, a str, or a list or a dict of those.
Value value_from(nb::handle value);
Options options_from(const nb::dict& options);

nb::object to_python(const Value& value);
nb::dict to_python(const std::vector<Metric>& metrics);
nb::dict to_python(const OptionInfo& option);
nb::dict to_python(const PortInfo& port);

template <class Item>
nb::list list_of(const std::vector<Item>& items) {
  nb::list list;
  for (const Item& item : items) list.append(to_python(item));
  return list;
}

}  // namespace weft::python
