// Turns C++ operations into a plugin. The author defines one function:
//
//   void weft::define_plugin(Plugin& plugin) {
//     plugin.name = "mine";
//     plugin.add<Invert>("invert", "Turns a picture into its negative");
//   }
//
// An operation derives from Solver, Transform or Simulator, and names its Arguments (schema.hpp).
// It is constructed from (Arguments&, Context&), which both outlive it. An operation that is added
// in this way does its own work, and runs only as `-b mine`. For one that runs on every backend,
// see family.hpp.
//
// The Arguments may have a member `double core_seconds() const`: roughly how long a run takes on
// one core. `auto` then keeps small jobs off a GPU. <weft/extensions/placement.h> says what the
// inputs hold at that point.
#pragma once

#include <weft/extensions/placement.h>
#include <weft/operation.hpp>
#include <weft/sdk/context.hpp>
#include <weft/sdk/schema.hpp>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft {

/// What a backend has opened for one operation, such as a team of threads or a stream.
class Resources {
 public:
  Resources() = default;
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;
  virtual ~Resources() = default;

  /// The table of that name, or null. abi.h lists them.
  [[nodiscard]] virtual const void* extension(std::string_view name) const = 0;
};

class Plugin {
 public:
  /// An operation's description, and the function that creates it.
  struct Entry {
    OperationInfo info;
    std::function<std::shared_ptr<Operation>(const Options&, Context&)> create;

    /// A library that the operation loads on demand, and a function that loads it or throws.
    /// `weft doctor` calls the function.
    std::string dependency{};
    std::function<void()> load_dependency{};

    /// As in weft_estimate. It is unset if the operation has no estimate.
    std::function<double(const Options&, const weft_data* ports)> core_seconds{};

    Laws laws{};  ///< Those of the operation's schema, to which a family may add its own.
  };

  std::string name;  ///< What users type after -b, if the plugin is a backend.
  std::string summary;
  std::vector<std::string> aliases;
  std::string stands_in_for;  ///< A backend whose name it takes where that cannot run.
  int rank = 0;               ///< `auto` takes the usable backend of the highest rank.

  /// What a job pays for running here. `auto` passes over the backend for a job that is too small.
  weft_overhead overhead{};

  /// A line on each device. Throws with the reason if the backend cannot run on this machine.
  std::function<std::vector<std::string>()> probe;

  /// As in weft_devices: they throw if that device cannot be had now, with words that can follow
  /// "device N". Either may be unset.
  std::function<void(int device)> acquire, inspect;

  /// The threads that it runs on, given those asked for and Communicator::cores(). 0 for the first
  /// leaves it the choice. Unset: 1.
  std::function<int(int requested, int cores)> threads;

  /// For a backend that joins processes and leaves the operations to another. Called once; the
  /// communicator must last until the process exits.
  std::function<Communicator&()> connect;

  /// For a backend that runs a family's operations. lend_team() sets both for the family cpu.
  std::string lends_to;
  std::function<std::unique_ptr<Resources>(Context&)> lend;

  /// The family that the operations were built for, which family_operations() sets.
  std::string family;

  template <class Op>
  void add(const std::string& operation, const std::string& description) {
    add_entry<Op>(operation, description, [](auto& parts, Context& context) {
      parts.operation = std::make_unique<Op>(parts.arguments, context);
    });
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  template <class Ex>
  friend class Operations;

  template <class Op, class Construct>
  Entry& add_entry(const std::string& operation, const std::string& description,
                   const Construct& construct) {
    struct Parts {
      typename Op::Arguments arguments;
      std::shared_ptr<void> executor;
      std::unique_ptr<Operation> operation;
    };
    const auto create = [construct](const SchemaBase& schema, const Options& options,
                                    Context& context) {
      const auto parts = std::make_shared<Parts>();
      schema.write_to(options, &parts->arguments);
      construct(*parts, context);
      schema.connect(&parts->arguments, *parts->operation);
      return std::shared_ptr<Operation>(parts, parts->operation.get());
    };
    Estimator estimate = nullptr;
    if constexpr (requires(const typename Op::Arguments& own) { own.core_seconds(); }) {
      estimate = [](const SchemaBase& schema, const Options& options, const weft_data* ports) {
        typename Op::Arguments arguments;
        schema.write_to(options, &arguments);
        schema.write_ports_to(ports, &arguments);
        return static_cast<double>(arguments.core_seconds());
      };
    }
    return add_described(operation, description, Op::kind,
                         std::unique_ptr<SchemaBase>(new Schema<typename Op::Arguments>), create,
                         estimate);
  }

  using Creator =
      std::function<std::shared_ptr<Operation>(const SchemaBase&, const Options&, Context&)>;
  using Estimator = double (*)(const SchemaBase&, const Options&, const weft_data*);
  Entry& add_described(const std::string& operation, const std::string& description, Kind kind,
                       std::unique_ptr<SchemaBase> schema, const Creator& create,
                       Estimator estimate);

  std::vector<Entry> entries_;
};

/// Defined by the plugin's author, and called once, when the library is loaded.
void define_plugin(Plugin& plugin);

}  // namespace weft
