// The command's output for other programs.
#pragma once

#include <weft/registry.hpp>

#include <cmath>
#include <string>
#include <vector>

namespace weft::cli {

struct Report {
  std::string operation, backend;
  int threads, ranks;
  double seconds;
  std::vector<Metric> metrics;
};

/// Whether a metric should be written with no decimal point.
inline bool is_count(double value) {
  return value == std::trunc(value) && std::abs(value) < 0x1p53;
}

std::string to_json(const Report& report);

/// Every backend, with its operations and all that they declare.
std::string to_json(const Registry& registry);

}  // namespace weft::cli
