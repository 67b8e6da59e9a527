// One plugin's shared library, which is loaded when it is first needed.
#pragma once

#include <weft/abi.h>
#include <weft/description.hpp>

#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// All that the registry must know of a plugin to choose among plugins. The build stores it in a
/// file beside the library, so that a run loads only the libraries that it uses.
struct PluginIndex {
  std::string name;
  std::string family;  ///< The family that the operations were built for; empty for a backend.
  std::vector<std::string> operations;

  // The rest describes a backend.
  std::vector<std::string> aliases;
  std::string stands_in_for;
  std::string lends_to;  ///< The family of operations that it runs, if any.
  int rank = 0;
  bool connects = false;
  double start_seconds = 0, seconds_per_byte = 0;  ///< As in weft_overhead.

  /// Files of which one must exist for the backend to run, if the build has named any. Without
  /// them, `auto` does not load the library.
  std::vector<std::string> device_files;

  bool operator==(const PluginIndex&) const = default;
};

/// libNAME.index for libNAME.so.
std::filesystem::path index_path(const std::filesystem::path& library);

/// Nothing if the library has no index, or if the index is damaged or is that of another build.
std::optional<PluginIndex> read_index(const std::filesystem::path& library);

void write_index(const std::filesystem::path& library, const PluginIndex& index);

/// Safe to share between threads. A library is never unloaded.
class PluginLibrary {
 public:
  /// Without an index it loads the library at once, and throws Error if that fails.
  explicit PluginLibrary(std::filesystem::path path, std::optional<PluginIndex> index = {});

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const PluginIndex& index() const { return index_; }
  [[nodiscard]] bool has(const std::string& operation) const;

  // The rest loads the library.

  /// Why the library cannot be used; empty if it can.
  [[nodiscard]] const std::string& fault() const;

  // These throw Error with the path and the fault, if there is one.
  [[nodiscard]] const weft_plugin& table() const;
  [[nodiscard]] const weft_operation& table_of(const std::string& operation) const;
  [[nodiscard]] const OperationInfo& describe(const std::string& operation) const;

  /// The name of the library that an operation loads on demand, and why that fails, if it does.
  struct Dependency {
    std::string name, fault;
  };
  [[nodiscard]] std::optional<Dependency> try_dependency(const std::string& operation) const;

 private:
  /// Loads and checks the library, and returns what its tables say.
  PluginIndex load() const;
  [[nodiscard]] std::size_t position_of(const std::string& operation) const;

  std::filesystem::path path_;
  PluginIndex index_;
  mutable std::once_flag loaded_;
  mutable std::string fault_;
  mutable const weft_plugin* table_ = nullptr;
  mutable std::vector<OperationInfo> operations_;
};

/// The extension of a plugin's or an operation's table, or null.
template <class Extension, class Table>
const Extension* extension_of(const Table& table, const char* name) {
  if (table.extension == nullptr) return nullptr;
  return static_cast<const Extension*>(table.extension(&table, name));
}

}  // namespace weft
