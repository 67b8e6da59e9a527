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

  /// Removes a key, and returns its value, or none.
  Value take(const std::string& key);

  /// A table that lies at `path`, as a config in its own right.
  [[nodiscard]] Config part(const std::string& path, Options table) const;

  /// "FILE:LINE"
  [[nodiscard]] std::string place_of(const std::string& key) const;
};

/// Throws InputError with the file and the line.
Config read_config(const std::filesystem::path& file);
Config parse_config(const std::filesystem::path& file, std::string_view content);

/// What follows `--set KEY=`: a TOML list, table or quoted text, or else the text as it stands.
Value parse_setting(const std::string& text);

}  // namespace weft::cli
