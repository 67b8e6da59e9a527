// The time and the metrics of a finished run.
#pragma once

#include <weft/operation.hpp>

#include <optional>
#include <string>
#include <vector>

namespace weft::io {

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

  /// In a batch, why that file failed. Only `input` and `is_bad_input` are then set too.
  std::string error{};
  bool is_bad_input = false;  ///< Whether the error was an InputError.

  /// On a GPU, each vendor's library that the run did without, and why.
  std::vector<std::string> fallbacks{};

  /// Throws InputError if there is no metric of that name.
  [[nodiscard]] double metric(const std::string& name) const;
};

/// One line for a person to read: the operation, the backend, the time and a few metrics.
std::string summary(const Report& report);

/// The JSON that the option `report` writes for one operation.
std::string to_json(const Report& report);

/// The JSON that the option `report` writes for a pipeline or a batch.
std::string to_json(const std::vector<Report>& reports);

}  // namespace weft::io
