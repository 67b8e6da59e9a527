// Writes values as TOML. Unlike toml++, this keeps the order of the keys, which a sweep depends on.
#pragma once

#include <weft/value.hpp>

#include <string>

namespace weft::io {

/// Keys that have no value are left out.
std::string format_toml(const Options& table);

}  // namespace weft::io
