// fpie's command line.
#pragma once

#include <weft/registry.hpp>

#include <cstdint>
#include <string>
#include <vector>

#include "common/fpie_backends.hpp"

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

void print_usage();

}  // namespace weft::fpie
