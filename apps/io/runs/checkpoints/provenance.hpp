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

  /// An option must be at least this free, or the checkpoint is refused when it has changed.
  Change least_change = Change::midway;
  /// Whether the result must suit the options as they are now. OutdatedCheckpoint is then thrown
  /// too if an option has changed as it may, and the run cannot go on under it.
  bool must_be_current = false;
  /// Whether a resumed run gives what an unbroken one does.
  bool resumes_exactly = true;
  /// The seconds before the first checkpoint that is not asked for.
  double seconds_before_checkpoints = 0;
};

}  // namespace weft::io
