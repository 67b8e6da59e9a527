// Everything that a user can set for a run, from a config file and the command line alike.
#pragma once

#include <weft/description.hpp>
#include <weft/options.hpp>
#include <weft/registry.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/flags.hpp"
#include "config.hpp"

namespace weft::cli {

/// The options of the `weft` command itself.
const std::vector<OptionInfo>& host_options();

/// Those that a user names files for.
std::vector<PortInfo> file_ports(const OperationInfo& operation);

/// Those ports, as options that name files.
std::vector<OptionInfo> port_options(const OperationInfo& operation);

/// If it bakes: its outputs and its checkpoint go into a folder, and have no files of their own.
std::vector<OptionInfo> folder_options(const OperationInfo& operation);

/// Those that pick a part of a file, if the operation takes an array.
std::vector<OptionInfo> reading_options(const OperationInfo& operation);

enum class Outputs : std::uint8_t { required, optional };

/// All of the above, and the operation's own options. Throws if a name is used twice.
std::vector<OptionInfo> all_options(const OperationInfo& operation,
                                    Outputs outputs = Outputs::required);

/// With --help, --version and --set.
std::vector<Flag> flags_for(const std::vector<OptionInfo>& options);

class Settings {
 public:
  /// The command line wins over the config.
  Settings(const std::optional<Config>& config, const CommandLine& line);

  /// The one that a config names.
  [[nodiscard]] std::string operation() const;

  /// Checks them all. An error names the flag, or the config's line.
  void resolve(const std::vector<OptionInfo>& declared);

  /// The same for the declared ones alone, before the rest are known.
  void resolve_known(const std::vector<OptionInfo>& declared);

  [[nodiscard]] bool is_given(const std::string& name) const;
  [[nodiscard]] const Value& value(const std::string& name) const;

  /// Of a setting that has been resolved. A path is then relative to the working directory.
  void replace(const std::string& name, const Value& value);

  /// A path from the config is relative to that file.
  [[nodiscard]] std::optional<std::filesystem::path> path(const std::string& name) const;
  [[nodiscard]] std::vector<std::filesystem::path> paths(const std::string& name) const;

  /// The same for text that lies anywhere within the setting of that name.
  [[nodiscard]] std::filesystem::path locate(const std::string& name, const Value& text) const;

 private:
  void check(const std::vector<OptionInfo>& declared, const Options& given);
  [[nodiscard]] bool is_from_config(const std::string& name) const;
  [[nodiscard]] std::string describe(const OptionError& failure) const;

  std::optional<Config> config_;
  Options typed_;  // On the command line.
  Options given_;
  Options resolved_;
};

/// From the host's options.
Placement placement_from(const Settings& settings);

}  // namespace weft::cli
