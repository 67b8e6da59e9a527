// A table of values as a JSON object.
#pragma once

#include <weft/tensor.hpp>
#include <weft/value.hpp>

namespace weft::formats {

/// Throws Error.
Options parse_attributes(std::string_view text);

/// In ASCII, on one line, with its keys in order.
std::string format_attributes(const Options& attributes);

}  // namespace weft::formats
