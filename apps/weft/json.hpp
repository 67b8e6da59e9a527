// The command's output for other programs.
#pragma once

#include <weft/registry.hpp>

#include <string>
#include <vector>

namespace weft::cli {

struct Report {
  std::string operation, backend;
  int threads, ranks;
  double seconds;
  std::vector<Metric> metrics;
};

std::string to_json(const Report& report);

/// Every backend, with its operations and all that they declare.
std::string to_json(const Registry& registry);

}  // namespace weft::cli
