// Config files, which are TOML.
#pragma once

#include <weft/value.hpp>

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace weft::io {

/// The first line of a run.toml, by which a run's record is told from a user's own config.
inline constexpr std::string_view record_heading = "format = \"weft-run\"\n";
inline constexpr std::int64_t record_version = 1;

/// Copies share the values, so a copy is cheap however long the file is.
class Config {
 public:
  /// Reads the files that the content includes too. Throws InputError with the file and the line.
  Config(const std::filesystem::path& file, std::string_view content);

  [[nodiscard]] const std::filesystem::path& file() const;
  /// The file, and those that it includes.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const;
  /// What a run.toml holds besides the options, which are this config's values. Null for any other
  /// config.
  [[nodiscard]] const Options* record() const;
  [[nodiscard]] const Options& values() const { return *values_; }

  /// Null if there is no such key. Of two values for one key, the later counts.
  [[nodiscard]] const Value* find(std::string_view key) const;

  [[nodiscard]] Config without(std::initializer_list<std::string_view> keys) const;

  /// A config of these values, whose keys are looked for in the file's table `path`, and then at
  /// the top of the file.
  [[nodiscard]] Config part(std::string path, Options values) const;

  /// A copy with one more value, which stands in the file under the key `source`.
  [[nodiscard]] Config with(const std::string& key, Value value, std::string source) const;
  /// The `source` of a key that with() has added; or else the key.
  [[nodiscard]] std::string source_of(const std::string& key) const;

  /// The folder of the file that gives the key, which paths in its value are relative to.
  [[nodiscard]] std::filesystem::path folder_of(std::string_view key) const;
  /// The line of a key such as "liquid[1].radius", or else of the nearest table around it; 0 if it
  /// is unknown.
  [[nodiscard]] int line_of(std::string_view key) const;

  /// The key's place as "FILE:LINE".
  [[nodiscard]] std::string place_of(std::string_view key) const;

 private:
  struct Document;
  struct Place {
    std::filesystem::path file;
    int line;
  };

  [[nodiscard]] Place locate(std::string_view key) const;

  std::shared_ptr<const Document> document_;
  std::shared_ptr<const Options> values_;
  std::string table_;
  std::map<std::string, std::string, std::less<>> sources_;
};

/// Whether the file starts as a run.toml does.
bool is_run_record(const std::filesystem::path& file);

Config read_config(const std::filesystem::path& file);

/// Parses the VALUE of `--set KEY=VALUE`: a TOML list, table or quoted text, or else plain text.
/// Throws InputError if it starts like TOML and is not valid. The message can follow the key.
Value parse_setting(const std::string& text);

}  // namespace weft::io
