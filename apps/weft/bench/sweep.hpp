// `weft bench`: times an operation at every combination of some settings.
#pragma once

#include <weft/registry.hpp>

#include "common/console.hpp"
#include "runs/options/settings.hpp"

namespace weft::cli {

/// `line` has been parsed with the operation's flags. Returns the exit status.
int run_sweep(const Registry& registry, const std::string& operation, const Config& config,
              CommandLine line, Console& console);

/// The keys of a config's [bench] table.
const std::vector<OptionInfo>& bench_options();

}  // namespace weft::cli
