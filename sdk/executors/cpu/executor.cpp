#include <executors/cpu/executor.hpp>

#include <executors/cpu/lending.hpp>

#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>

namespace weft {
namespace {

/// Waking a thread costs about as much as this many cheap points.
constexpr Index points_per_task = 8192;

/// Several for each thread, since rows differ in length and cores in speed.
constexpr Index tasks_per_thread = 4;

/// Copying this many bytes takes about as long as one cheap point.
constexpr Index bytes_per_point = 16;

/// A range whose rows stand for the bytes of a buffer.
Range points_of(Index bytes) { return {.x = {0, 1}, .y = {0, ceil_div(bytes, bytes_per_point)}}; }

Interval bytes_of(Interval points, Index bytes) {
  return {points.begin * bytes_per_point, lesser(points.end * bytes_per_point, bytes)};
}

}  // namespace

CpuExecutor::CpuExecutor(const Context& context) : CpuExecutor(context, borrow_team(context)) {}

CpuExecutor::CpuExecutor(const Context& context, const LentTeam& lent)
    : CpuExecutor(context, lent.team, lent.simd) {}

CpuExecutor::CpuExecutor(const Context& context, std::shared_ptr<Team> team, Simd simd)
    : team_(std::move(team)),
      simd_(simd),
      shuffles_rows_(std::getenv("WEFT_SHUFFLE_ROWS") != nullptr),
      arena_(host_memory(context)) {}

void CpuExecutor::share_rows(const Range& range, const void* work,
                             void (*call)(const void*, Interval)) {
  const Index rows = range.y.size();
  const Index worthwhile = range.x.size() * rows * range.planes * range.cost / points_per_task;
  const Index tasks =
      lesser(shuffles_rows_ ? rows : lesser(rows, worthwhile), team_->size() * tasks_per_thread);
  if (tasks <= 1 || team_->size() == 1) {
    call(work, range.y);
    return;
  }
  team_->run(tasks, [&](Index task) {
    call(work, range.y.part(shuffles_rows_ ? tasks - 1 - task : task, tasks));
  });
}

void CpuExecutor::copy(void* to, const void* from, Index bytes) {
  if (bytes == 0) return;
  share_rows(points_of(bytes), [&](Interval points) {
    const Interval part = bytes_of(points, bytes);
    std::memcpy(static_cast<std::byte*>(to) + part.begin,
                static_cast<const std::byte*>(from) + part.begin, part.size());
  });
}

void CpuExecutor::zero(void* to, Index bytes) {
  if (bytes == 0) return;
  share_rows(points_of(bytes), [&](Interval points) {
    const Interval part = bytes_of(points, bytes);
    std::memset(static_cast<std::byte*>(to) + part.begin, 0, part.size());
  });
}

void CpuExecutor::exclusive_scan(Index* values, Index count) {
  std::exclusive_scan(values, values + count, values, Index{0});
}

}  // namespace weft
