// An operation that has been created, and runs from files or memory to files or memory.
#pragma once

#include <weft/registry.hpp>

#include <map>

#include "common/console.hpp"
#include "weft/json.hpp"
#include "runs/jobs/named_files.hpp"
#include "runs/jobs/picture_range.hpp"
#include "runs/options/settings.hpp"

namespace weft::cli {

/// Whole on every rank, by the ports' names.
using InMemory = std::map<std::string, formats::OwnedData>;

class Job {
 public:
  /// `settings` have been resolved against all_options(operation). It runs on the console's ranks.
  Job(const Registry& registry, const OperationInfo& operation, const Settings& settings,
      Console& console);

  /// Throws InputError unless the outputs that `settings` name can be written.
  void check_outputs(const Settings& settings);

  /// `settings` may name other files than before. The outputs that are keys of `kept` are put
  /// there.
  Report run(const Settings& settings, const InMemory& given, InMemory& kept);

  /// Writes nothing. Returns the last run's report, and each run's time in `seconds`.
  Report measure(const Settings& settings, const InMemory& given, std::span<double> seconds);

  /// From the flags in `settings`. Notes go to the console.
  [[nodiscard]] formats::FileOptions file_options(const Settings& settings) const;

  /// Of the first input that the last run had.
  [[nodiscard]] Index input_size() const { return input_size_; }

 private:
  /// The inputs' memory, which must outlive the runs.
  struct Bound {
    std::vector<formats::Input> files;
    PictureRange range;
  };

  Bound bind(const Settings& settings, const InMemory& given);
  Report time_runs(std::span<double> seconds, const std::function<void()>& collect);
  [[nodiscard]] Report blank_report() const;

  const Registry& registry_;
  const OperationInfo& info_;
  Console& console_;
  Communicator& ranks_;
  Placement placement_;
  std::unique_ptr<Operation> operation_;
  NamedFiles meshes_;
  Index input_size_ = 0;
};

}  // namespace weft::cli
