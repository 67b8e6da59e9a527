// Config files, which are TOML.
#pragma once

#include <weft/value.hpp>

#include <filesystem>
#include <map>
#include <string>

namespace weft::cli {

struct Config {
  std::filesystem::path file;
  Options values;
  std::map<std::string, int> lines;  ///< By the keys' paths, such as "liquid[1].radius".
};

/// Throws InputError with the file and the line.
Config read_config(const std::filesystem::path& file);

/// What follows `--set KEY=`: a TOML list, table or quoted text, or else the text as it stands.
Value parse_setting(const std::string& text);

}  // namespace weft::cli
