// Converts values to and from JSON. Only json.cpp includes nlohmann::json.
#pragma once

#include <weft/error.hpp>
#include <weft/tensor.hpp>
#include <weft/value.hpp>

namespace weft::formats {

/// Code that handles a Value is recursive, so its depth has a limit.
struct DeepJson : Error {
  static constexpr int deepest = 32;
  DeepJson() : Error(concat("its JSON nests more than ", deepest, " levels deep")) {}
};

/// Parses a JSON object. Throws Error if the text is anything else.
Options parse_attributes(std::string_view text);

/// Writes JSON in ASCII, on one line, with the keys of each table sorted.
std::string format_value(const Value& value);

/// Writes JSON for a person to read too: indented, in UTF-8, and with the keys in their own order.
std::string format_indented(const Value& value);

}  // namespace weft::formats
