// The three kinds of operation. Plugin authors derive from them, and hosts call them.
#pragma once

#include <weft/data.hpp>
#include <weft/description.hpp>
#include <weft/error.hpp>
#include <weft/tensor.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace weft {

namespace abi {
struct InstanceContext;
}

struct Metric {
  std::string name;
  double value = 0;
  bool adds_up = false;    ///< The value covers one frame; a report gives the sum over frames.
  bool is_live = false;    ///< A host shows the value during the run.
  bool is_detail = false;  ///< A host leaves it out of a summary. Only hosts set this.
};

struct Progress {
  bool done = false;
  double fraction = 0;  ///< The share of the work that is done, from 0 to 1.
  std::vector<Metric> metrics;
  std::optional<Index> frame{};  ///< The frame that this step has reached, if any.

  [[nodiscard]] double metric(const std::string& name) const;
};

/// What a run has asked of a GPU. Both lists are empty on other hardware.
struct DeviceUsage {
  /// launches, kernels, waits, bytes_to_device, bytes_to_host and device_seconds.
  std::vector<Metric> metrics;
  std::vector<std::string> fallbacks{};  ///< Each vendor's library that it did without, and why.

  [[nodiscard]] double metric(const std::string& name) const {
    return Progress{.metrics = metrics}.metric(name);
  }
};

enum class LogLevel : std::uint8_t { note = WEFT_LOG_NOTE, warning = WEFT_LOG_WARNING };

/// Bind the inputs, run(), read the outputs. An operation can run any number of times, and reuses
/// its memory when it does.
class Operation {
 public:
  Operation();
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation();

  /// Checks the inputs and sets up a run. Nothing of an earlier run's result carries over.
  virtual void start() = 0;

  /// Does a bounded amount of work, so that the caller can show progress or stop.
  virtual Progress step() = 0;

  /// Brings the output ports up to date. May follow any step.
  virtual void publish() {}

  /// A whole run. `observe` sees every step, and can end the run by throwing.
  Progress run(const std::function<void(const Progress&)>& observe = {});

  /// An input's memory is the caller's, and must stay unchanged from start() to the last publish().
  /// An output's memory is the operation's, valid until the next call on it. Throws InputError for
  /// an output that was not made, or that holds named arrays.
  Tensor& port(const std::string& name);

  /// The same port with its named arrays and attributes. An output that was not made tests false.
  Data& data(const std::string& name);

  [[nodiscard]] bool has_port(const std::string& name) const;

  /// Since start(), with the operations that this one has created.
  [[nodiscard]] virtual DeviceUsage device_usage() const { return {}; }

  // The rest is for the adapters on both sides of the C interface.

  /// This instance's C table of that name, or null.
  [[nodiscard]] virtual const void* extension(const char* /*name*/) { return nullptr; }

  /// Where it runs, on the side that has created it; see <weft/remote.hpp>.
  [[nodiscard]] virtual const abi::InstanceContext* instance_context() const { return nullptr; }

  /// The block from the host's allocator that holds this address, or null. See <weft/keep.hpp>.
  [[nodiscard]] virtual std::shared_ptr<const void> block_at(const void* /*address*/) const {
    return nullptr;
  }

  void connect(const std::string& name, Tensor& slot);
  void connect(const std::string& name, Data& slot, bool is_result = false);
  [[nodiscard]] bool has_data(const std::string& name) const;

 private:
  /// Where a port is kept. One of the two pointers is null.
  struct Slot {
    Tensor* tensor;
    Data* data;
    bool is_result;  // An output, on the side that reads it.
  };

  [[nodiscard]] const Slot& find(const std::string& name) const;

  std::map<std::string, Slot> ports_;
};

/// Improves an answer until it is good enough.
class Solver : public Operation {
 public:
  static constexpr Kind kind = Kind::solver;

  /// Whether the answer is good enough. A solver on a fixed budget can be done without that.
  [[nodiscard]] virtual bool converged() const = 0;
};

/// Maps arrays to arrays, in one step.
class Transform : public Operation {
 public:
  static constexpr Kind kind = Kind::transform;

  /// Sets the output ports from the input ports.
  virtual std::vector<Metric> apply() = 0;

  void start() override {}
  Progress step() override;
};

/// Advances a state through time.
class Simulator : public Operation {
 public:
  static constexpr Kind kind = Kind::simulator;

  /// Simulated seconds since start().
  [[nodiscard]] virtual double time() const = 0;
};

}  // namespace weft
