// Both sides of WEFT_EXTENSION_TEAM: a backend lends a team, and an operation borrows it.
#pragma once

#include <executors/cpu/simd.hpp>
#include <weft/sdk/plugin.hpp>
#include <weft/sdk/team.hpp>

#include <functional>
#include <memory>

namespace weft {

/// What a backend of the family cpu lends.
struct LentTeam {
  std::shared_ptr<Team> team;
  Simd simd = choose_simd();  ///< The widest instructions that kernels may use.
};

/// Makes the plugin a backend of the family cpu. Every operation that was built for that family
/// then runs on it, with a team that has Context::threads() threads.
void lend_team(Plugin& plugin, const std::function<LentTeam(Context&)>& make_team);

/// Throws Error if the operation's backend lends no team.
LentTeam borrow_team(const Context& context);

}  // namespace weft
