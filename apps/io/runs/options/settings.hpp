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

namespace weft::io {

/// The options that every operation takes, such as "backend".
const std::vector<OptionInfo>& host_options();

/// The ports that the user names files for.
std::vector<PortInfo> file_ports(const OperationInfo& operation);

/// The file ports, as options whose values are paths.
std::vector<OptionInfo> port_options(const OperationInfo& operation);

/// Whether the operation writes a folder with a checkpoint that --resume can continue.
bool has_checkpoint(const OperationInfo& operation);

/// The options of an operation that writes a folder, such as "output" and "resume"; none for any
/// other.
std::vector<OptionInfo> folder_options(const OperationInfo& operation);

/// The name of a host's option for this operation. It is `name`, or weft-NAME if the operation has
/// its own option or port of that name.
std::string host_name(const OperationInfo& operation, std::string name);

/// The host's options with those names, and without the short flags that the operation uses.
std::vector<OptionInfo> renamed_for(const OperationInfo& operation, std::vector<OptionInfo> hosts);

enum class Outputs : std::uint8_t { required, optional };

/// Every option of a run: ports, folder options, file flags, and the operation's and the host's
/// own. Throws Error if the operation uses a name that is reserved for host_options().
std::vector<OptionInfo> all_options(const OperationInfo& operation,
                                    Outputs outputs = Outputs::required);

/// The options that a resumed run takes from an earlier one.
struct StoredOptions {
  std::string source;  ///< Where they came from, for messages.
  Options values{};
  std::map<std::string, std::filesystem::path>
      bases{};  ///< For each option, the folder that its paths are relative to.
};

class Settings {
 public:
  /// The overrides, such as the command's flags, win over the config.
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

  /// A setting as a path. One from the config is relative to that file.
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
  void check(const std::vector<OptionInfo>& declared, const Options& given);
  [[nodiscard]] std::string describe(const OptionError& failure) const;

  StoredOptions inherited_;
  std::optional<Config> config_;
  Options overrides_;
  std::map<std::string, std::shared_ptr<const Value>> resolved_;  // Copies share the values.
};

/// The backend, threads and device that the host's options ask for.
Placement placement_from(const Settings& settings);

}  // namespace weft::io
