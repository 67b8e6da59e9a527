// What a run stores about itself in its folder and its checkpoint, and when it may go on from
// those.
#pragma once

#include <weft/description.hpp>

#include "runs/records/run_record.hpp"

namespace weft::io {

struct Provenance {
  // Only rank 0 needs these two.
  RunRecord record{};
  Options inputs{};  ///< As in Origin.

  /// The checkpoint is refused if an option has changed whose `change` is less than this.
  Change least_change = Change::midway;
  /// Whether the result must match the present options. A change that is allowed then throws
  /// OutdatedCheckpoint too, if the operation refuses it or has no frames left to run.
  bool must_be_current = false;
  /// Whether a resumed run gives what an unbroken one does.
  bool resumes_exactly = true;
  /// The seconds before the first checkpoint that is not asked for.
  double seconds_before_checkpoints = 0;
};

}  // namespace weft::io
