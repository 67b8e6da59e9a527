// Runs steps in their order, once or for each file of a batch.
#pragma once

#include "runs/pipelines/steps.hpp"

namespace weft::cli {

/// `whole` has the host's options for the whole run.
/// Returns the exit status, which is not 0 if a file of a batch has failed.
int run_steps(const Registry& registry, const std::vector<Step>& steps, const Settings& whole,
              Console& console);

}  // namespace weft::cli
