// Everything that a user can set for a run, from a config file and the command line alike.
#pragma once

#include <weft/description.hpp>
#include <weft/options.hpp>
#include <weft/registry.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runs/options/config.hpp"
#include "runs/options/declarations.hpp"

namespace weft::io {

/// The options that a resumed run takes from an earlier one.
struct StoredOptions {
  std::string source;  ///< Where they came from, for messages.
  Options values{};
  std::map<std::string, std::filesystem::path>
      bases{};  ///< For each option, the folder that its paths are relative to.
};

class Settings {
 public:
  /// The overrides, such as the command's flags, win over the config. A key of either may name a
  /// part of an option, as "liquid.0.sphere.radius" does.
  Settings(std::optional<Config> config, Options overrides);

  /// The operation that the config names.
  [[nodiscard]] std::string operation() const;

  /// Checks every setting, and fills in the defaults. An error names the flag, or the config's
  /// line.
  void resolve(const std::vector<OptionInfo>& declared);

  /// Like resolve(), but it ignores the settings that are not declared.
  void resolve_known(const std::vector<OptionInfo>& declared);

  /// Adds and resolves the earlier values that neither the overrides nor the config give. Values
  /// that are not declared are ignored.
  void inherit(StoredOptions earlier, std::vector<OptionInfo> declared);

  /// Whether the overrides or the config give it.
  [[nodiscard]] bool is_given(const std::string& name) const;
  [[nodiscard]] const Value& value(const std::string& name) const;

  /// Replaces the value of a resolved setting. A path is then relative to the working directory.
  void replace(const std::string& name, const Value& value);
  /// Like replace(), but the paths in the value start from where they did.
  void change_value(const std::string& name, Value value);
  /// Like replace(), for a path in which nothing is to be expanded.
  void set_path(const std::string& name, const std::filesystem::path& path);

  /// A setting as a path, with its variables expanded. One from a config is relative to that file.
  [[nodiscard]] std::optional<std::filesystem::path> path(const std::string& name) const;
  [[nodiscard]] std::vector<std::filesystem::path> paths(const std::string& name) const;

  /// Like path(), for text that lies anywhere within the setting of that name.
  [[nodiscard]] std::filesystem::path locate(const std::string& name, const Value& text) const;

  /// The folder that the relative paths in a setting start from.
  [[nodiscard]] std::filesystem::path base_of(const std::string& name) const;

  [[nodiscard]] const std::optional<Config>& config() const { return config_; }

 private:
  /// The sources of values, of which a later one overrides an earlier one.
  [[nodiscard]] std::vector<const Options*> layers() const;
  [[nodiscard]] Options given_for(const std::vector<OptionInfo>& declared) const;
  [[nodiscard]] Value with_base_of_option(const OptionInfo& option, const Value& value,
                                          const std::string& key, const Options& layer) const;
  void check(const std::vector<OptionInfo>& declared, const Options& given);
  [[nodiscard]] std::string describe(const OptionError& failure) const;

  StoredOptions inherited_;
  std::optional<Config> config_;
  Options overrides_;
  // A batch copies the settings for each file, so copies share all but what has been replaced.
  using Values = std::map<std::string, std::shared_ptr<const Value>>;
  std::shared_ptr<const Values> resolved_ = std::make_shared<Values>();
  std::map<std::string, Value> replaced_;
  std::map<std::string, std::filesystem::path> replaced_bases_;
};

/// The backend, threads and device that the host's options ask for.
Placement placement_from(const Settings& settings);

}  // namespace weft::io
