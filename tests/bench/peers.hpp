// Other people's Poisson editing, on pictures and a mask of one size.
#pragma once

#include <filesystem>
#include <string>

#include "check/support/raster.hpp"

namespace weft::bench {

struct Scene {
  test::Raster source, mask, target;
  double box_pixels = 0;  ///< The area of the mask's bounding box.
};

struct Timed {
  std::string name;
  double seconds = 0;
  test::Raster picture;
};

test::Raster enlarge(const test::Raster& photo, Index side);

/// One call of cv::seamlessClone, with MIXED_CLONE or NORMAL_CLONE.
Timed seamless_clone(const Scene& scene, bool mixes, int threads);

/// fpie's default 5000 sweeps, on the CPU backend and method that a short trial finds fastest. The
/// time is the one that it prints, which leaves out set-up. Throws if it cannot run.
Timed fpie(const Scene& scene, int threads, const std::filesystem::path& program);

}  // namespace weft::bench
