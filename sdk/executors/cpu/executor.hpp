// The executor for processors: a team of threads over rows, and vector instructions along them.
// Results depend on neither.
//
// With WEFT_SHUFFLE_ROWS set, as `weft check` has it, several threads share even the smallest
// range, and take its parts from the last to the first. A kernel whose points depend on each other
// then gives another result, however the threads are timed.
#pragma once

#include <executors/cpu/simd.hpp>
#include <executors/cpu/time_skewing.hpp>
#include <weft/sdk/context.hpp>
#include <weft/sdk/executor.hpp>
#include <weft/sdk/team.hpp>

#include <array>
#include <functional>
#include <memory>

namespace weft {

struct LentTeam;

class CpuExecutor {
 public:
  static constexpr bool shares_host_memory = true;

  /// With the team that the operation's backend lends.
  explicit CpuExecutor(const Context& context);
  CpuExecutor(const Context& context, std::shared_ptr<Team> team, Simd simd);

  Arena& arena() { return arena_; }

  // These two serve kernels that are tuned for CPUs alone.
  Team& team() { return *team_; }
  [[nodiscard]] Simd simd() const { return simd_; }

  void upload(void* to, const void* from, Index bytes) { copy(to, from, bytes); }
  void download(void* to, const void* from, Index bytes) { copy(to, from, bytes); }
  void copy(void* to, const void* from, Index bytes);
  void zero(void* to, Index bytes);
  static void exclusive_scan(Index* values, Index count);

  template <class Kernel>
  void for_each(const Range& range, const Kernel& kernel) {
    share_rows(range, [&](Interval rows) {
      run_kernel<Kernel>([&] { run_block(range, kernel, range.x, rows, {0, range.planes}); });
    });
  }

  template <class Reduction, class Kernel>
  void reduce_rows(const Range& range, Reduction reduction, const Kernel& kernel,
                   typename Reduction::Value* results) {
    share_rows(range, [&](Interval rows) {
      run_kernel<Kernel>([&] {
        for (Index y = rows.begin; y < rows.end; ++y) {
          results[y - range.y.begin] = reduce_row(range, reduction, kernel, y);
        }
      });
    });
  }

  template <class Kernel>
  void alternate(const Launch<Kernel>& first, const Launch<Kernel>& second, Index count,
                 Tile tile) {
    const Range both{first.range.x | second.range.x, first.range.y | second.range.y,
                     first.range.planes};
    skew_in_time(*team_, both, count, tile, [&](const SkewedTask& task) {
      run_kernel<Kernel>([&] {
        task.for_each_block([&](Index turn, Interval columns, Interval rows, Index plane) {
          const Launch<Kernel>& launch = turn % 2 == 0 ? first : second;
          run_block(launch.range, launch.kernel, columns, rows & launch.range.y,
                    {plane, plane + 1});
        });
      });
    });
  }

 private:
  CpuExecutor(const Context& context, const LentTeam& lent);

  /// Calls work(rows) on parts of the range's rows, on the team unless there is too little work to
  /// pay for that. A std::function for each kernel would take long to compile.
  template <class Work>
  void share_rows(const Range& range, const Work& work) {
    share_rows(range, &work,
               [](const void* self, Interval rows) { (*static_cast<const Work*>(self))(rows); });
  }
  void share_rows(const Range& range, const void* work, void (*call)(const void*, Interval));

  template <class Kernel, class Body>
  void run_kernel(const Body& body) const {
    if constexpr (requires { Kernel::baseline_only; }) {
      run_with_baseline(body);
    } else {
      run_with(simd_, body);
    }
  }

  /// The kernel is a copy, so that the compiler knows that no store changes it.
  template <class Kernel>
  static void run_block(const Range& range, const Kernel kernel, Interval columns, Interval rows,
                        Interval planes) {
    for (Index y = rows.begin; y < rows.end; ++y) {
      const Interval row = range.row(y) & columns;
      for (Index plane = planes.begin; plane < planes.end; ++plane) {
        if constexpr (requires { Kernel::vectorises_itself; }) {
          for (Index x = row.begin; x < row.end; ++x) kernel(x, y, plane);
        } else {
          WEFT_VECTORISE
          for (Index x = row.begin; x < row.end; ++x) kernel(x, y, plane);
        }
      }
    }
  }

  /// Keeps a fixed number of running results, whatever the width of a vector, so that the loop
  /// vectorises with no reordering of floating-point sums.
  template <class Reduction, class Kernel>
  static auto reduce_row(const Range& range, Reduction reduction, const Kernel kernel, Index y) {
    using Result = typename Reduction::Value;
    constexpr Index lanes = std::is_arithmetic_v<Result> ? reduction_lanes : 1;
    const Interval row = range.row(y);
    if (row.empty()) return Result{};
    std::array<Result, lanes> running{};
    for (Index plane = 0; plane < range.planes; ++plane) {
      for (Index x = row.begin; x < row.end; x += lanes) {
        const Index count = lesser(lanes, row.end - x);
        WEFT_VECTORISE
        for (Index i = 0; i < count; ++i) {
          running[i] = reduction(running[i], kernel(x + i, y, plane));
        }
      }
    }
    for (Index half = lanes / 2; half > 0; half /= 2) {
      for (Index i = 0; i < half; ++i) running[i] = reduction(running[i], running[i + half]);
    }
    return running[0];
  }

  std::shared_ptr<Team> team_;
  Simd simd_;
  bool shuffles_rows_;
  Arena arena_;
};

static_assert(Executor<CpuExecutor>);

}  // namespace weft
