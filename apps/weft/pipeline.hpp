// Runs steps in their order, once or for each file of a batch.
#pragma once

#include "steps.hpp"

namespace weft::cli {

/// Returns the exit status, which is not 0 if a file of a batch has failed.
int run_steps(const Registry& registry, const std::vector<Step>& steps,
              const std::optional<std::filesystem::path>& report, Console& console);

}  // namespace weft::cli
