// The trial's stages, their time limits and their tasks.
#pragma once

#include "bench/trial/supervisor/record.hpp"

namespace weft::trial {

struct Request {
  std::string backend = "cuda";
  bool is_small = false;
  bool only_times = false;  ///< Leaves out the stages that check, and the peers.
  Words only{};             ///< Parts of "STAGE/TASK"; all tasks if it is empty.
  double time_scale = 1;
};

/// The stage `machine` always runs, since it finds the GPU and measures its bandwidth.
std::vector<Stage> plan(const Request& request);

}  // namespace weft::trial
