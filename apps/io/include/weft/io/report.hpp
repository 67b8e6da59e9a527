// What a run has done: its time and its metrics, and what it was given.
#pragma once

#include <weft/operation.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::io {

enum class Status : std::uint8_t {
  done,
  up_to_date,  ///< `resume` has passed over it. The time and the metrics are the earlier run's.
  planned,  ///< By `dry-run`. The metrics are the bytes of `memory` and `input_memory`, if known.
  failed,
  interrupted,
  out_of_time,  ///< By `time-limit`.
};

/// The word for it in a report's JSON, such as "up to date".
const char* word_for(Status status);

/// A file that a run has read.
struct InputRecord {
  std::string option;  ///< The option that names it.
  std::string path;
  std::optional<Index> size{};  ///< In bytes. A pipe has none, and no SHA-256.
  std::string sha256{};
};

struct Report {
  std::string operation{};
  std::string backend{};
  int threads = 0;  ///< On each rank.
  int ranks = 0;
  double seconds = 0;  ///< Without the reading and writing of files.
  std::vector<Metric> metrics{};
  std::optional<bool> converged{};  ///< Set only for a solver.
  std::string step{};               ///< In a pipeline, the name of the step.
  std::string input{};              ///< In a batch, the input file.

  /// Why this file of a batch, or this combination of a sweep, has failed.
  std::string error{};
  bool is_bad_input = false;  ///< Whether the error was an InputError.

  /// On a GPU, each vendor's library that the run did without, and why.
  std::vector<std::string> fallbacks{};
  Status status = Status::done;
  double fraction = 1;           ///< The share of the work that has been done.
  std::optional<Index> frame{};  ///< The last frame in the output folder.
  Options combination{};         ///< In a sweep, the swept keys with their values.
  // The rest is filled in only with the option `report` or `dry-run`, since hashing takes time.
  Options options{};
  std::vector<InputRecord> inputs{};
  std::vector<std::string> outputs{};

  /// Throws InputError if there is no metric of that name.
  [[nodiscard]] double metric(const std::string& name) const;
};

/// One line for a person to read: the operation, the backend, the time and a few metrics.
std::string summary(const Report& report);

/// The JSON that the option `report` writes for one operation.
std::string to_json(const Report& report);

/// The JSON that it writes for a pipeline, a batch or a sweep, without the whole run's options.
std::string to_json(const std::vector<Report>& reports);

}  // namespace weft::io
