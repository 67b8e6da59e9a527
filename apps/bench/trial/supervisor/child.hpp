// Runs a program that may fail, crash or hang.
#pragma once

#include <filesystem>

#include "check/support/process.hpp"

namespace weft::trial {

using test::Words;
using test::operator+;  // NOLINT(misc-unused-using-decls): the files that include this use it.

/// The exit status of a child that lacks what it needs, and of a trial that finds no GPU.
inline constexpr int skipped_status = 77;

struct Ending {
  int status = 0;  ///< Minus the signal's number, if one ended the program.
  bool timed_out = false;
};

/// Both of the program's streams go to `log`. `environment` sets entries of the form NAME=VALUE.
/// When the program ends, or after `seconds`, it is killed with all that it has started.
/// Throws io::Stopped after Ctrl-C.
Ending run_child(const Words& command, const Words& environment, const std::filesystem::path& log,
                 double seconds);

}  // namespace weft::trial
