// One Poisson problem, to hand to Weft and to the oracle alike.
#pragma once

#include <weft/registry.hpp>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "check/support/raster.hpp"
#include "check/support/runner.hpp"

namespace weft::test {

struct Blend {
  Raster source{};
  std::optional<Raster> mask{};
  Raster target{};
  std::array<Index, 2> from{}, at{};
  std::string gradient = "src";
};

struct Blended {
  Raster picture;
  Progress progress;
  bool converged = false;
  std::vector<std::string> warnings;
};

/// Holds the pictures in their own types, bound to an operation's inputs.
class BoundBlend {
 public:
  BoundBlend(const Blend& blend, Operation& poisson);

 private:
  Packed source_, mask_, target_;
};

/// Runs an operation whose inputs are bound. `target` has the shape and the type of its output.
Blended run_bound(Solver& solver, Communicator& ranks, const Raster& target);

/// Runs `poisson`. Every rank gets the whole picture.
Blended run(const Blend& blend, Options options = {}, Placement placement = {},
            const Registry& backends = registry());

}  // namespace weft::test
