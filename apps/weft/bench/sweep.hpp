// `weft bench`: times an operation at every combination of some settings.
#pragma once

#include <weft/registry.hpp>

#include "common/console.hpp"
#include "runs/options/settings.hpp"

namespace weft::cli {

/// `overrides` come from the command line. Returns the exit status.
int run_benchmark(const Registry& registry, const std::string& operation, const io::Config& config,
                  Options overrides, Console& console);

/// The keys of a config's [bench] table.
const std::vector<OptionInfo>& bench_options();

}  // namespace weft::cli
