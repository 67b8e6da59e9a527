// Config files, which are TOML.
#pragma once

#include <weft/value.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace weft::io {

/// Copies share the values, so a copy is cheap however long the file is.
class Config {
 public:
  /// Throws InputError with the file and the line.
  Config(std::filesystem::path file, std::string_view content);

  [[nodiscard]] const std::filesystem::path& file() const;
  [[nodiscard]] const Options& values() const { return *values_; }

  /// Null if there is no such key. Of two values for one key, the later counts.
  [[nodiscard]] const Value* find(std::string_view key) const;

  [[nodiscard]] Config without(std::initializer_list<std::string_view> keys) const;

  /// A config of these values, whose keys are looked for in the file's table `path`, and then at
  /// the top of the file.
  [[nodiscard]] Config part(std::string path, Options values) const;

  /// The line of a key such as "liquid[1].radius", or else of the nearest table around it; 0 if it
  /// is unknown.
  [[nodiscard]] int line_of(std::string_view key) const;

  /// The key's place as "FILE:LINE".
  [[nodiscard]] std::string place_of(std::string_view key) const;

 private:
  struct Document;

  std::shared_ptr<const Document> document_;
  std::shared_ptr<const Options> values_;
  std::string table_;
};

Config read_config(const std::filesystem::path& file);

/// Parses the VALUE of `--set KEY=VALUE`: a TOML list, table or quoted text, or else plain text.
/// Throws InputError if it starts like TOML and is not valid. The message can follow the key.
Value parse_setting(const std::string& text);

}  // namespace weft::io
