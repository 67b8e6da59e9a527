// One Poisson problem, to hand to Weft and to the oracle alike.
#pragma once

#include <weft/registry.hpp>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "support/raster.hpp"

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
  Index first_row = 0;  ///< Of the picture in the whole, when there are several ranks.
  Progress progress;
  bool converged = false;
  std::vector<std::string> warnings;
};

/// The backends of this build.
const Registry& registry();

Blended run(const Blend& blend, Options options = {}, Placement placement = {});

}  // namespace weft::test
