// The plain way to sweep, which is fpie's: an OpenMP loop over a list of the unknowns, once for
// each colour, with one pass through memory for each sweep.
#pragma once

#include <array>
#include <vector>

#include "poisson/checks/blend.hpp"

namespace weft::bench {

class PlainSweeps {
 public:
  /// For RGB pictures and a mask all of one size, with the mask clear of the edges, and `-g src`.
  PlainSweeps(const test::Raster& source, const test::Raster& mask, const test::Raster& target);

  void sweep(Index sweeps, int threads);
  [[nodiscard]] test::Raster picture() const;

 private:
  using Rgb = std::array<float, 3>;

  test::Raster target_;
  std::vector<int> label_;  // Each pixel's unknown; 0 for a known pixel.
  int second_colour_ = 0;   // The first label of the second colour.
  std::vector<std::array<int, 4>> neighbours_;
  std::vector<Rgb> b_, x_;
};

}  // namespace weft::bench
