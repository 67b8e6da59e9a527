// Turns C++ operations into a plugin. The author defines one function:
//
//   void weft::define_plugin(Plugin& plugin) {
//     plugin.name = "mine";
//     plugin.add<Invert>("invert", "Turns a picture into its negative");
//   }
//
// An operation derives from Solver, Transform or Simulator, and names its Arguments (schema.hpp).
// It is constructed from (Arguments&, Context&), or from (Arguments&, Context&, Executor&) if it is
// added with a function that makes executors. All three outlive it.
#pragma once

#include <weft/operation.hpp>
#include <weft/sdk/context.hpp>
#include <weft/sdk/schema.hpp>

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace weft {

/// Each instance of an operation gets an executor of its own.
template <class Executor>
using ExecutorFactory = std::function<std::unique_ptr<Executor>(Context&)>;

class Plugin {
 public:
  /// An operation with its type forgotten.
  struct Entry {
    OperationInfo info;
    std::function<std::shared_ptr<Operation>(const Options&, Context&)> create;
  };

  std::string name;  ///< What users type after -b.
  std::string summary;
  std::vector<std::string> aliases;
  std::string stands_in_for;  ///< A backend whose name it takes where that cannot run.
  int rank = 0;               ///< `auto` takes the usable backend of the highest rank.

  /// A line on each device. Throws with the reason if the backend cannot run on this machine.
  std::function<std::vector<std::string>()> probe;

  /// The threads that it runs on, given those asked for and Communicator::cores(). 0 for the first
  /// leaves it the choice. Unset: 1.
  std::function<int(int requested, int cores)> threads;

  /// For a backend that joins processes and leaves the operations to another. Called once; the
  /// communicator must last until the process exits.
  std::function<Communicator&()> connect;

  template <class Op>
  void add(const std::string& operation, const std::string& description) {
    add_entry<Op>(operation, description, [](auto& parts, Context& context) {
      parts.operation = std::make_unique<Op>(parts.arguments, context);
    });
  }

  template <class Op, class Executor>
  void add(const std::string& operation, const std::string& description,
           const ExecutorFactory<Executor>& make_executor) {
    add_entry<Op>(operation, description, [make_executor](auto& parts, Context& context) {
      const std::shared_ptr<Executor> executor = make_executor(context);
      parts.executor = executor;
      parts.operation = std::make_unique<Op>(parts.arguments, context, *executor);
    });
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  template <class Op, class Construct>
  void add_entry(const std::string& operation, const std::string& description,
                 const Construct& construct) {
    struct Parts {
      typename Op::Arguments arguments;
      std::shared_ptr<void> executor;
      std::unique_ptr<Operation> operation;
    };
    const Schema<typename Op::Arguments> schema;
    entries_.push_back({
        {operation, description, Op::kind, schema.options(), schema.ports()},
        [schema, construct](const Options& options, Context& context) {
          const auto parts = std::make_shared<Parts>();
          schema.write(options, parts->arguments);
          construct(*parts, context);
          schema.connect(parts->arguments, *parts->operation);
          return std::shared_ptr<Operation>(parts, parts->operation.get());
        },
    });
  }

  std::vector<Entry> entries_;
};

/// Defined by the plugin's author, and called once, when the library is first looked at.
void define_plugin(Plugin& plugin);

}  // namespace weft
