// Finds plugins, and creates their operations. This is the header that a host program includes.
#pragma once

#include <weft/backend.hpp>
#include <weft/communicator.hpp>
#include <weft/keep.hpp>
#include <weft/operation.hpp>
#include <weft/remote.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weft {

/// The size of a job, which `auto` weighs against a backend's overhead.
struct Work {
  double core_seconds = 0;  ///< On one core of a CPU.
  double bytes = 0;         ///< That would go to a device and come back.

  void add(const Work& more, double times = 1) {
    core_seconds += times * more.core_seconds;
    bytes += times * more.bytes;
  }
};

/// Where and how an operation runs.
struct Placement {
  /// A name or an alias; `auto` for the best one for the job; or NAME+LOCAL, where NAME joins
  /// processes.
  std::string backend = "auto";
  int threads = 0;              ///< 0 leaves the choice to the backend.
  std::optional<int> device{};  ///< Unset: the first free one. A machine's ranks take turns.
  int block_size = 0;      ///< Threads in a block on a GPU; 0 leaves the choice to the backend.
  void* stream = nullptr;  ///< For device work; null for the backend's own.
  std::shared_ptr<Communicator> communicator{};             ///< Null for the backend's own.
  std::function<void(LogLevel, const std::string&)> log{};  ///< Null sends warnings to stderr.

  /// For `auto`: all that the operation will be given to do. If it is unset, create() goes by the
  /// inputs of each run, and place() by the backends' ranks alone.
  std::optional<Work> work{};
  /// Is told the bytes that the operation is about to hold, and may end the run by throwing.
  std::function<void(Index)> plan_memory{};
  /// Is told each value that the operation chooses for an option that was left out.
  std::function<void(const std::string& option, const Value& value)> note_choice{};
};

/// For a module that brings Weft into someone else's program, such as a Python interpreter.
struct Embedding {
  /// Libraries or folders that plugin_search_path() lists before WEFT_PLUGIN_PATH.
  std::vector<std::filesystem::path> plugins{};

  /// Gives every operation the host's extension of that name, or null.
  const void* (*extension)(const char* name) = nullptr;
};

/// It holds for the whole process. Plugins are then not looked for beside the program, where they
/// would be those of another install.
void set_embedding(Embedding embedding);

std::optional<Embedding> embedding();

/// `first`, then WEFT_PLUGIN_PATH, then $XDG_DATA_HOME/weft/plugins, then Weft's own plugins. Never
/// the working directory.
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

  /// With `on_demand`, a library in a folder is not loaded yet if it has an index.
  enum class Loading : std::uint8_t { on_demand, at_once };

  /// Each entry is a library, or a folder whose *.so files are tried. Of two plugins with one name
  /// and family, the first is kept.
  explicit Registry(const std::vector<std::filesystem::path>& search_path = plugin_search_path(),
                    Loading loading = Loading::on_demand);

  /// The highest rank first.
  [[nodiscard]] const std::vector<std::shared_ptr<const Backend>>& backends() const {
    return backends_;
  }

  /// Every plugin that is in use, backends included, in the order of the search path.
  [[nodiscard]] const std::vector<std::shared_ptr<const PluginLibrary>>& libraries() const {
    return libraries_;
  }

  [[nodiscard]] const std::vector<Rejection>& rejections() const { return rejections_; }

  /// Null if no backend has that name or alias.
  [[nodiscard]] const Backend* find(const std::string& backend) const;

  /// The names of all operations but the internal ones, in alphabetical order.
  [[nodiscard]] std::vector<std::string> operation_names() const;

  /// The library whose operation runs on `backend`: the backend itself, or else the first that has
  /// the operation for the backend's family. Null if there is none.
  [[nodiscard]] const PluginLibrary* provider(const std::string& operation,
                                              const Backend& backend) const;

  /// What an operation declares, whether or not any backend can run it here.
  [[nodiscard]] const OperationInfo& describe(const std::string& operation) const;

  /// What the operation declares on the backend that a small job gets for `name`.
  [[nodiscard]] const OperationInfo& describe(const std::string& operation,
                                              const std::string& name) const;

  /// The descriptions of all listed operations whose libraries load. This loads one library for
  /// each.
  [[nodiscard]] std::vector<const OperationInfo*> describe_all() const;

  /// Joins the job's other ranks if `name` asks for that, and else gives a single process.
  [[nodiscard]] std::shared_ptr<Communicator> connect(const std::string& name) const;

  /// Whether the size of the job decides where it runs. It does not for a backend, a device or a
  /// stream that the caller names, or for an operation that has no estimate of its work.
  [[nodiscard]] bool chooses_by_size(const std::string& operation,
                                     const Placement& placement) const;

  /// The work of one run; none if the operation has no estimate. It reads only the shapes of the
  /// inputs, whose keys are ports. An input with no elements is taken to be on the device already.
  [[nodiscard]] Work estimate(const std::string& operation, const Options& options,
                              const std::map<std::string, Data>& inputs) const;

  /// The same placement with every choice made, and its device acquired. Throws with the reason if
  /// it cannot be had.
  [[nodiscard]] Placement place(const std::string& operation, Placement placement) const;

  /// As place(), but every rank must call it. With `auto`, all ranks get the same backend.
  [[nodiscard]] Placement place_together(const std::string& operation, Placement placement) const;

  /// The backend that does the work for `name`, whatever the job's size and whether or not its
  /// devices are free. Throws with the reason if there is none.
  [[nodiscard]] const Backend& choose(const std::string& operation, const std::string& name) const;

  /// `Interface` is Solver, Transform or Simulator, or Operation for any of them.
  template <class Interface = Operation>
  [[nodiscard]] std::unique_ptr<Interface> create(const std::string& operation,
                                                  const Options& options = {},
                                                  const Placement& placement = {}) const {
    return abi::narrow<Interface>(create_any(operation, options, placement), operation);
  }

 private:
  void add_library(const std::filesystem::path& path, std::optional<PluginIndex> index);
  void check_name_is_free(const PluginIndex& index) const;
  void require_operation(const std::string& operation) const;
  [[nodiscard]] const PluginLibrary* first_loadable_provider(const std::string& operation) const;
  [[nodiscard]] std::string rejection_hint() const;
  [[nodiscard]] const Backend& usable(const std::string& name) const;
  [[nodiscard]] std::pair<const Backend*, std::string> split(const std::string& name) const;
  [[nodiscard]] bool is_automatic(const std::string& name) const;

  /// The usable backend of the highest rank that has no overhead, or null.
  [[nodiscard]] const Backend* for_small_jobs(const std::string& operation) const;
  [[nodiscard]] bool pays_off(const Backend& backend, const std::string& operation,
                              const Placement& placement) const;

  /// Says why a backend is passed over; an empty text accepts it.
  using Objection = std::function<std::string(const Backend&)>;

  /// The usable backend of the highest rank that neither function objects to. The first is asked
  /// before the backend's library is loaded.
  [[nodiscard]] const Backend& choose_best(const std::string& operation,
                                           const Objection& before_probe = {},
                                           const Objection& after_probe = {}) const;
  [[nodiscard]] Placement place_up_to(int highest_rank, const std::string& operation,
                                      Placement placement) const;

  [[nodiscard]] std::unique_ptr<Operation> create_any(const std::string& operation,
                                                      const Options& options,
                                                      Placement placement) const;
  [[nodiscard]] std::unique_ptr<Operation> create_placed(const std::string& operation,
                                                         const Options& options,
                                                         const Placement& placed,
                                                         abi::Successor successor = {}) const;

  std::vector<std::shared_ptr<const Backend>> backends_;
  std::vector<std::shared_ptr<const PluginLibrary>> libraries_;
  std::vector<Rejection> rejections_;
};

}  // namespace weft
