// Runs a trial's stages in order, and goes on after a failure, a crash or a hang.
#pragma once

#include <ostream>

#include "bench/trial/supervisor/record.hpp"

namespace weft::trial {

/// Fills in the record. It writes the logs into `folder`, and trial.json after each task.
///
/// A stage must end by the sum of the limits up to its own. A task may take half of the time that
/// its stage has left, and the last task all of it.
void supervise(Record& record, const std::filesystem::path& folder, std::ostream& out);

}  // namespace weft::trial
