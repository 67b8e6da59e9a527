// Finds plugins, and creates their operations. This is the header that a host program includes.
#pragma once

#include <weft/backend.hpp>
#include <weft/communicator.hpp>
#include <weft/operation.hpp>
#include <weft/remote.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace weft {

/// Where and how an operation runs.
struct Placement {
  std::string backend = "auto";  ///< A name, an alias, or the best usable one.
  int threads = 0;               ///< 0 leaves the choice to the backend.
  int device = 0;
  void* stream = nullptr;                        ///< For device work; null for the backend's own.
  std::shared_ptr<Communicator> communicator{};  ///< Null for a single process.
  std::function<void(LogLevel, const std::string&)> log{};  ///< Null sends warnings to stderr.
};

/// `first`, then WEFT_PLUGIN_PATH, then the installed plugins. Never the working directory.
std::vector<std::filesystem::path> plugin_search_path(
    std::vector<std::filesystem::path> first = {});

/// Safe to share between threads. Operations may outlive it.
class Registry {
 public:
  /// A file that was looked at and is not used.
  struct Rejection {
    std::filesystem::path library;
    std::string reason;
  };

  /// Each entry is a library, or a folder whose *.so files are tried. Of two backends with one
  /// name, the first is kept.
  explicit Registry(const std::vector<std::filesystem::path>& search_path = plugin_search_path());

  /// The highest rank first.
  [[nodiscard]] const std::vector<std::shared_ptr<const Backend>>& backends() const {
    return backends_;
  }
  [[nodiscard]] const std::vector<Rejection>& rejections() const { return rejections_; }

  /// Null if no backend has that name or alias.
  [[nodiscard]] const Backend* find(const std::string& backend) const;

  /// What an operation declares, whether or not its backend can run here.
  [[nodiscard]] const OperationInfo& describe(const std::string& operation) const;

  /// The backend that `name` stands for. Throws with the reason if it cannot run the operation.
  [[nodiscard]] const Backend& choose(const std::string& operation, const std::string& name) const;

  /// `Interface` is Solver, Transform or Simulator, or Operation for any of them.
  template <class Interface = Operation>
  [[nodiscard]] std::unique_ptr<Interface> create(const std::string& operation,
                                                  const Options& options = {},
                                                  const Placement& placement = {}) const {
    return abi::narrow<Interface>(create_any(operation, options, placement), operation);
  }

 private:
  void consider(const std::filesystem::path& library);
  [[nodiscard]] const Backend& choose_best(const std::string& operation) const;
  [[nodiscard]] std::unique_ptr<Operation> create_any(const std::string& operation,
                                                      const Options& options,
                                                      const Placement& placement) const;

  std::vector<std::shared_ptr<const Backend>> backends_;
  std::vector<Rejection> rejections_;
};

}  // namespace weft
