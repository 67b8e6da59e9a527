// Poses the problem of each edit.
#pragma once

#include <weft/sdk/context.hpp>

#include <poisson/edits/track.hpp>
#include <poisson/problem/problem.hpp>

#include <functional>
#include <type_traits>

namespace weft {
class CpuExecutor;
}

namespace weft::poisson {

// These throw InputError if there is nothing to edit, unless that holds for just one frame of a
// clip.

Problem pose_on_team(CpuExecutor& ex, const Arguments& arguments, const Position& position,
                     const Context& context);

/// `download` copies from the memory of the device that some inputs may lie on.
Problem pose_for_device(const std::function<void(void*, const void*, Index)>& download,
                        const Arguments& arguments, const Position& position, Context& context);

/// No picture of the result is loaded yet.
template <Executor Ex>
Problem pose(Ex& ex, const Arguments& arguments, const Position& position, Context& context) {
  if constexpr (std::is_same_v<Ex, CpuExecutor>) {
    return pose_on_team(ex, arguments, position, context);
  } else {
    const auto download = [&](void* to, const void* from, Index bytes) {
      ex.download(to, from, bytes);
    };
    return pose_for_device(download, arguments, position, context);
  }
}

/// Lets the problem's result be pulled towards the membrane of the frame before, whose own problem
/// was `last`.
void steady(Problem& problem, const Problem& last, const DeviceTensor& membrane);

}  // namespace weft::poisson
