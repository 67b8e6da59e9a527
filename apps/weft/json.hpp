// The command's output for other programs.
#pragma once

#include <weft/registry.hpp>

#include <optional>
#include <string>
#include <vector>

namespace weft::cli {

struct Report {
  std::string operation{}, backend{};
  int threads = 0, ranks = 0;
  double seconds = 0;
  std::vector<Metric> metrics{};
  std::optional<bool> converged{};  ///< Of a solver.
  std::string step{};               ///< Of a pipeline.
  std::string input{}, error{};     ///< Of a batch. With an error, only these two count.
};

std::string to_json(const Report& report);

/// Of a pipeline or a batch: their seconds together, and the `runs`.
std::string to_json(const std::vector<Report>& reports);

/// Several of those as one.
std::string merge_runs(const std::vector<std::string>& texts);

/// Every backend, with its operations and all that they declare.
std::string to_json(const Registry& registry);

}  // namespace weft::cli
