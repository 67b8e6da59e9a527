// The child processes of `weft check`, which load the plugins. They report on stdout, in lines that
// start with a mark, since a plugin may print too.
#pragma once

#include <string_view>

#include "check/request.hpp"
#include "common/console.hpp"

namespace weft::conformance {

namespace marks {

// What list_cases() prints.
inline constexpr std::string_view heading = "[heading] ";  ///< Then a line for the user.
inline constexpr std::string_view offered = "[offered] ";  ///< Then NUMBER KIND OPERATION: NAME.
inline constexpr std::string_view lacking = "[not offered] ";  ///< Then OPERATION: NAME.

/// run_cases() prints it after each case, since status 0 does not prove that the case ran to its
/// end. Then comes the number of ranks, or 0 for a backend that joins no processes, and then one
/// of these: 0 and why the case is unsupported, 1 and the remarks of a case that has passed, or 2
/// and the text of a ContinueInNewProcess.
inline constexpr std::string_view ended = "[the case ended] ";

inline constexpr std::string_view trying = "[trying] ";    ///< Then the text of announce().
inline constexpr std::string_view refused = "[refused] ";  ///< Then the text of a RefusedConfig.

}  // namespace marks

/// Says what a case tries next, such as "on 3 ranks", for the report of a crash or a hang.
void announce(const std::string& attempt);

/// Checks the preconditions and the configs, and lists the cases.
void list_cases(const Request& request);

/// Runs the cases that --case names. Throws at the first that fails.
void run_cases(const Request& request, cli::Console& console);

}  // namespace weft::conformance
