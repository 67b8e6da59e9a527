// Shares the work of a reader or a writer among threads.
#pragma once

#include <weft/tensor.hpp>

#include <functional>

namespace weft::formats {

/// The number of pieces of `size` that cover `count`.
constexpr Index ceil_div(Index count, Index size) { return (count + size - 1) / size; }

/// Calls task(0) to task(count - 1) on up to `threads` threads, of which the caller's is one. The
/// threads last for this call only, so a task should take a millisecond or more. If tasks throw, no
/// further one starts, and the exception of the lowest is thrown again.
void in_parallel(Index count, int threads, const std::function<void(Index)>& task);

}  // namespace weft::formats
