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

#include "common/flags.hpp"
#include "runs/options/config.hpp"

namespace weft::cli {

/// The options of the `weft` command itself.
const std::vector<OptionInfo>& host_options();

/// Those that a user names files for.
std::vector<PortInfo> file_ports(const OperationInfo& operation);

/// Those ports, as options that name files.
std::vector<OptionInfo> port_options(const OperationInfo& operation);

/// Whether it bakes, and saves a state that --resume can go on from.
bool has_checkpoint(const OperationInfo& operation);

/// If it bakes: its outputs and its checkpoint go into a folder, and have no files of their own.
std::vector<OptionInfo> folder_options(const OperationInfo& operation);

/// An operation keeps its own options and ports, whatever options the host gains. Where one has
/// this name, the host's option is called weft-NAME. Returns the name that the host's option has.
std::string host_name(const OperationInfo& operation, std::string name);

/// Options of the host's under those names, and without the letters that the operation uses.
std::vector<OptionInfo> yielding_to(const OperationInfo& operation, std::vector<OptionInfo> hosts);

enum class Outputs : std::uint8_t { required, optional };

/// All of the above, file_flags(), and the operation's own options. Throws if the operation uses a
/// name that is reserved for host_options().
std::vector<OptionInfo> all_options(const OperationInfo& operation,
                                    Outputs outputs = Outputs::required);

/// With --help, --version and --set.
std::vector<Flag> flags_for(const std::vector<OptionInfo>& options);

/// The options of an earlier run that another goes on with.
struct Inherited {
  std::string source;  ///< For messages.
  Options values{};
  std::map<std::string, std::filesystem::path> bases{};  ///< What an option's paths start from.
};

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

  /// Takes those values for which neither the command line nor the config has one, and resolves
  /// them. Those that are not declared are passed over.
  void inherit(Inherited earlier, std::vector<OptionInfo> declared);

  /// On the command line or in the config.
  [[nodiscard]] bool is_given(const std::string& name) const;
  [[nodiscard]] const Value& value(const std::string& name) const;

  /// Of a setting that has been resolved. A path is then relative to the working directory.
  void replace(const std::string& name, const Value& value);

  /// A path from the config is relative to that file.
  [[nodiscard]] std::optional<std::filesystem::path> path(const std::string& name) const;
  [[nodiscard]] std::vector<std::filesystem::path> paths(const std::string& name) const;

  /// The same for text that lies anywhere within the setting of that name.
  [[nodiscard]] std::filesystem::path locate(const std::string& name, const Value& text) const;

  /// The folder that the relative paths in a setting start from.
  [[nodiscard]] std::filesystem::path base_of(const std::string& name) const;

  [[nodiscard]] const std::optional<Config>& config() const { return config_; }

 private:
  /// In the order in which they override each other.
  [[nodiscard]] std::vector<const Options*> layers() const;
  [[nodiscard]] Options given_for(const std::vector<OptionInfo>& declared) const;
  void check(const std::vector<OptionInfo>& declared, const Options& given);
  [[nodiscard]] std::string describe(const OptionError& failure) const;

  Inherited inherited_;
  std::optional<Config> config_;
  Options typed_;                                                 // On the command line.
  std::map<std::string, std::shared_ptr<const Value>> resolved_;  // Copies share the values.
};

/// From the host's options.
Placement placement_from(const Settings& settings);

}  // namespace weft::cli
