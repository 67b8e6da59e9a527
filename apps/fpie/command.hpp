// fpie's command line.
#pragma once

#include <weft/registry.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace weft::fpie {

struct Command {
  enum class Action : std::uint8_t { blend, help, version, check_backend };

  Action action = Action::blend;
  std::string source, mask, target, output;
  Index h0 = 0, w0 = 0, h1 = 0, w1 = 0;
  Index sweeps = 0, report_interval = 0;
  std::string method;
  std::string backend;  ///< fpie's name for it. Empty for the default.
  int threads = 0, block_size = 0;
  Options options;  ///< The options that are passed to `poisson` unchanged.
};

/// Throws InputError.
Command parse_command(const std::vector<std::string>& words);

/// The value of -b, however wrong the other words are.
std::string backend_named_in(const std::vector<std::string>& words);

/// Whether it is `mpi`, or `mpi+LOCAL`.
bool is_mpi(const std::string& backend);

void print_usage();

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
