// The parent process of `weft check`. It loads no plugin: it starts one child to list the cases and
// more to run them, so that a crash or a hang fails only one case.
#pragma once

#include "check/request.hpp"

namespace weft::conformance {

/// Prints a line for each case, and the totals. Returns the exit status.
int supervise(const Request& request);

}  // namespace weft::conformance
