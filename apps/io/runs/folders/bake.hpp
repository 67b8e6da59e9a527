// Runs an operation that makes frames, and writes them to a folder that a later run can resume.
#pragma once

#include "runs/folders/run_files.hpp"
#include "runs/session.hpp"

namespace weft::io {

/// Throws InputError if the folder is another run's, or if a file is in the way. Touches no file.
void check_folder(const Registry& registry, const OperationInfo& info, const Settings& settings,
                  Communicator& ranks);

/// Runs the operation, and fills in the report's time and metrics.
void bake(const Registry& registry, Operation& operation, const OperationInfo& info,
          const Settings& settings, Report& report, Session& session);

}  // namespace weft::io
