// What a tool needs to add rows to the trial. Put a Registration in a new file in tools/:
//
//   const Registration blur_rows({{"budgets", "blur", time_blur}});
#pragma once

#include <weft/registry.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bench/trial/supervisor/child.hpp"
#include "bench/trial/supervisor/row.hpp"
#include "check/support/runner.hpp"

namespace weft::trial {

/// The cost of one run, or of one step.
struct Timing {
  double seconds = unmeasured;
  double device_seconds = unmeasured;
  DeviceUsage usage{};            ///< Without the wait that ends the timing.
  std::vector<Metric> metrics{};  ///< The operation's own.
  std::vector<Metric> figures{};  ///< For its row.
};

class Bench {
 public:
  Bench(std::string backend, bool is_small) : backend_(std::move(backend)), is_small_(is_small) {}

  [[nodiscard]] const std::string& backend() const { return backend_; }
  [[nodiscard]] bool is_small() const { return is_small_; }

  /// A rehearsal takes the second size, which the emulator must get through in a moment.
  [[nodiscard]] Index size(Index full, Index small) const { return is_small_ ? small : full; }

  [[nodiscard]] std::unique_ptr<Operation> on_gpu(const std::string& operation,
                                                  const Options& options, int block_size = 0) const;
  [[nodiscard]] static std::unique_ptr<Operation> on_omp(const std::string& operation,
                                                         const Options& options);

  /// The median of up to nine whole runs, after one that warms up. No run starts after 0.3 s.
  [[nodiscard]] Timing time_runs(Operation& operation) const;

  /// Takes steps of an operation that has started, until `is_last` accepts one. The times are
  /// means, and so is a metric that adds up. The counts are medians, without the steps that end a
  /// frame if there are others.
  [[nodiscard]] static Timing time_steps(Operation& operation,
                                         const std::function<bool(const Progress&)>& is_last);

  /// Bytes read and written in a second, by a copy of that many bytes within the device.
  [[nodiscard]] double copy_bandwidth(Index bytes) const;

  void report(const Row& row);
  static void report_facts(const Options& facts);

  /// The rows so far that have missed a tolerance.
  [[nodiscard]] const Words& wrong_rows() const { return wrong_rows_; }

 private:
  std::string backend_;
  bool is_small_;
  Words wrong_rows_;
};

/// `bytes` are those that the work must move in the device's memory. docs/gpu-trial.md states how
/// each row counts them.
Row make_row(const std::string& name, const Timing& gpu, const Timing& omp = {},
             double bytes = unmeasured);

/// The largest difference between two arrays of one shape and type, or between the named arrays of
/// two ports. It is infinite if they differ in form, or if only one of them holds a NaN.
double largest_difference(const Data& a, const Data& b);

/// Thrown by a measurement that lacks what it needs.
struct Skipped : Error {
  using Error::Error;
};

/// A task of the trial, which runs in a process of its own. It fails by throwing, or by reporting a
/// row that misses a tolerance.
struct Measurement {
  std::string stage;  ///< One of those in plan.cpp.
  std::string name;
  std::function<void(Bench&)> run;
  Words environment{};  ///< Entries of the form NAME=VALUE.
};

/// Adds measurements to the trial when the program starts.
struct Registration {
  explicit Registration(const std::vector<Measurement>& more);
};

const std::vector<Measurement>& measurements();

}  // namespace weft::trial
