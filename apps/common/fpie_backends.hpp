// fpie's names for backends, as weft-fpie and weft.fpie take them.
#pragma once

#include <weft/registry.hpp>

#include <string>
#include <vector>

namespace weft::fpie {

/// Whether it is `mpi`, or `mpi+LOCAL`.
bool is_mpi(const std::string& backend);

/// One of fpie's backends, and the one of Weft's that stands in for it.
struct StandIn {
  std::string name;
  std::string backend;
  bool always_jacobi = false;
};

/// The backends that can run here, in fpie's order.
std::vector<StandIn> stand_ins(const Registry& registry);

/// With an empty name, it takes the first usable of cuda, openmp and gcc. Throws with the reason if
/// the backend cannot run.
StandIn choose_stand_in(const Registry& registry, const std::string& name);

}  // namespace weft::fpie
