// Runs an operation that makes frames, and keeps a folder of them that a later run can go on from.
#pragma once

#include "common/console.hpp"
#include "runs/folders/run_files.hpp"
#include "weft/json.hpp"

namespace weft::cli {

/// Throws InputError if the folder is another run's, or if a file is in the way. Touches no file.
void check_folder(const Registry& registry, const OperationInfo& info, const Settings& settings,
                  Communicator& ranks);

/// Fills in the report's time and metrics.
void bake(const Registry& registry, Operation& operation, const OperationInfo& info,
          const Settings& settings, Report& report, Console& console);

}  // namespace weft::cli
