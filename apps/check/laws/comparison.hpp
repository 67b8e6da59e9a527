// Finds where two runs differ. Each function returns the first difference in words, or else an
// empty text.
#pragma once

#include <span>

#include "check/laws/recording.hpp"

namespace weft::conformance {

struct Tolerance {
  /// Of an array's largest magnitude, or of the largest that a metric has had in the run.
  double share = 0;
  std::map<std::string, double> largest_metrics{};
  std::vector<std::string> varying_metrics{};
};

/// The tensors must be dense.
std::string difference(const Data& expected, const Data& found, const std::string& port,
                       double share);

std::string difference(std::span<const Snapshot> expected, std::span<const Snapshot> found,
                       const Tolerance& tolerance);

/// A hash of all that difference() compares, for a comparison across processes.
std::string digest_of(std::span<const Snapshot> snapshots, const Tolerance& tolerance);

/// The first NaN or infinity in dense tensors, in words, or else an empty text.
std::string first_non_finite(const Data& data, const std::string& port);

}  // namespace weft::conformance
