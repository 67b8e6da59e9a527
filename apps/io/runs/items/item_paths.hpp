// Checks the paths of all items of a batch or a sweep, with a few bytes of memory for each.
#pragma once

#include "runs/pipelines/collisions.hpp"
#include "runs/run_context.hpp"

namespace weft::io {

/// Throws InputError if two paths collide, within an item or between two. `shared` has the paths of
/// the run as a whole. `check_more` gets each item's steps and paths too.
void require_separate_paths(
    const PathUses& shared, Index count, const std::function<std::vector<Step>(Index)>& steps_for,
    const std::function<void(const std::vector<Step>&, const PathUses&)>& check_more = {});

}  // namespace weft::io
