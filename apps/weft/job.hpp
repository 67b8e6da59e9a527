// One run of an operation, from files to files.
#pragma once

#include <weft/registry.hpp>

#include "common/console.hpp"
#include "settings.hpp"

namespace weft::cli {

/// `settings` have been resolved against all_options(operation).
void run_job(const Registry& registry, const OperationInfo& operation, const Settings& settings,
             Console& console);

}  // namespace weft::cli
