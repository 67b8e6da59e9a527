// Values as JSON.
#pragma once

#include <weft/tensor.hpp>
#include <weft/value.hpp>

namespace weft::formats {

/// Throws Error.
Options parse_attributes(std::string_view text);

/// In ASCII, on one line, with the keys of a table in order.
std::string format_value(const Value& value);

}  // namespace weft::formats
