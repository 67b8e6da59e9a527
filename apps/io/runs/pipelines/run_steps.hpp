// Runs steps in their order, once or for each file of a batch.
#pragma once

#include "runs/pipelines/steps.hpp"

namespace weft::io {

/// `whole` has the host's options for the whole run. Every rank gets all of the reports.
std::vector<Report> run_steps(const Registry& registry, const std::vector<Step>& steps,
                              const Settings& whole, Session& session);

}  // namespace weft::io
