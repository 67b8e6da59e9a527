// An operation that has been created, and runs from files or memory to files or memory.
#pragma once

#include <weft/registry.hpp>

#include <map>

#include "formats/data_file.hpp"
#include "runs/jobs/named_files.hpp"
#include "runs/jobs/ports.hpp"
#include "runs/jobs/prepared_pictures.hpp"
#include "runs/options/settings.hpp"
#include "runs/session.hpp"

namespace weft::io {

/// Data by port name. Every rank has all of it.
using InMemory = std::map<std::string, formats::OwnedData>;

class Job {
 public:
  /// `settings` have been resolved against all_options(operation). It runs on the session's ranks.
  Job(const Registry& registry, const OperationInfo& operation, const Settings& settings,
      Session& session);

  /// Throws InputError unless the outputs that `settings` name can be written.
  void check_outputs(const Settings& settings);

  /// `settings` may name other files than before. Inputs also come from `given`, and the outputs
  /// whose ports are keys of `kept` are copied there.
  Report run(const Settings& settings, const InMemory& given, InMemory& kept);

  /// Writes nothing. Returns the last run's report, and each run's time in `seconds`.
  Report measure(const Settings& settings, const InMemory& given, std::span<double> seconds);

  /// The file options in `settings`, with their notes sent to the session.
  [[nodiscard]] formats::FileOptions file_options(const Settings& settings) const;

  /// Whether the operation runs on the same threads that read and write its files.
  [[nodiscard]] bool runs_on_host() const { return runs_on_host_; }

  /// The threads that may read and write its files.
  [[nodiscard]] int host_threads() const { return host_threads_; }

  /// The number of elements in the first input of the last run.
  [[nodiscard]] Index input_size() const { return input_size_; }

 private:
  /// The inputs' memory, which must outlive the runs.
  struct BoundInputs {
    std::vector<formats::Input> files;
    PreparedPictures pictures;
  };

  BoundInputs bind(const Settings& settings, const InMemory& given);
  Report time_runs(std::span<double> seconds, const std::function<void()>& collect);
  [[nodiscard]] Report blank_report() const;

  const Registry& registry_;
  const OperationInfo& info_;
  Session& session_;
  Communicator& ranks_;
  Placement placement_;
  bool runs_on_host_;
  int host_threads_;
  std::unique_ptr<Operation> operation_;
  NamedFiles meshes_;
  PictureCache pictures_;
  Index input_size_ = 0;
};

}  // namespace weft::io
