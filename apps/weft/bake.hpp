// Runs an operation that makes frames, and keeps a folder of them that a later run can go on from.
#pragma once

#include "common/console.hpp"
#include "json.hpp"
#include "settings.hpp"

namespace weft::cli {

/// At each frame.
bool is_written(const PortInfo& port, const Settings& settings);

/// Fills in the report's time and metrics.
void bake(Operation& operation, const OperationInfo& info, const Settings& settings,
          Communicator& ranks, Report& report, Console& console);

}  // namespace weft::cli
