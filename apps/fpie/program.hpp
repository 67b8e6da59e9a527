// What fpie's three programs share besides their flags.
#pragma once

#include <functional>

#include "command.hpp"
#include "common/console.hpp"
#include "common/fpie_backends.hpp"

namespace weft::fpie {

/// The body of a program's `main`. It answers --help and the like, and otherwise calls `blend`.
int run(Program program, char** argv,
        const std::function<int(const Registry&, const Command&, cli::Console&)>& blend);

/// Where the command asks `poisson` to run. Its messages go to the console.
Placement place(const Registry& registry, const Command& command, const StandIn& stand_in,
                cli::Console& console);

/// The options of `poisson` for the command's sweeps.
Options options_for(const Command& command, const StandIn& stand_in);

/// Prints fpie's first lines, on the solver and the devices.
void announce(const Registry& registry, const Command& command, const StandIn& stand_in);

/// The residuals of the last sweep, as NumPy prints an array of them in the order B, G, R.
std::string residuals_text(const Progress& progress);

}  // namespace weft::fpie
