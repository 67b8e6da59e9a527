// Compares one of the other transforms, and its inverse, with their oracles.
#pragma once

#include "check/support/runner.hpp"
#include "wavelets/checks/decompositions.hpp"

namespace weft::test {

struct DecompositionTrial {
  oracle::Decomposition transform;
  Shape shape;
  weft_dtype dtype = dtype_of<double>();
  bool is_complex = false;
  std::vector<double> gains{};  ///< None, or one for each level and one for the approximation.

  /// Says what is wrong with the transform of a random signal, or with the inverse of random
  /// coefficients. Empty if both are right.
  [[nodiscard]] std::string find_fault(const Runner& run, Random& random) const;
};

/// Replaces all bands with random numbers.
void randomise(TransformOutput& output, Random& random);

}  // namespace weft::test
