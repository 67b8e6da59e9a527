#include <executors/cpu/time_skewing.hpp>

namespace weft {
namespace {

/// With this many turns, a pass spends under a tenth of its time waiting for main memory.
constexpr Index turns_per_pass = 64;

/// About 160 KB of floats, which a second-level cache holds. Tiles that fit the first level lose
/// as much to their short rows as they gain.
constexpr Tile default_tile{.rows = 8, .columns = 1024};

/// A shorter row spends more time entering its loop than inside it.
constexpr Index column_grain = 64;

/// Below this many points a pass is over before a second thread would help.
constexpr Index points_per_band = 4096;

}  // namespace

void skew_in_time(Team& team, const Range& range, Index count, Tile tile,
                  const std::function<void(const SkewedTask&)>& run) {
  const Index rows = range.y.size();
  if (rows == 0 || range.x.empty()) return;
  if (tile.rows == 0) tile.rows = default_tile.rows;
  tile.columns = round_up(tile.columns == 0 ? default_tile.columns : tile.columns, column_grain);

  // A band must be high enough not to shrink to nothing; with many threads, passes get shallower.
  const Index wanted = team.size() == 1 ? 1 : team.size() * Index{2};
  const Index worthwhile = lesser(rows / 8, rows * range.x.size() / points_per_band);
  const auto bands = greater<Index>(1, lesser(wanted, worthwhile));
  const Index depth = bands == 1 ? turns_per_pass : lesser(turns_per_pass, rows / bands / 2);
  const auto seam = [&](Index band) { return range.y.begin + rows * band / bands; };

  for (Index turn = 0; turn < count; turn += depth) {
    const Interval turns{turn, lesser(turn + depth, count)};
    team.run(bands * range.planes, [&](Index task) {
      const Index band = task / range.planes;
      run({turns,
           range.x,
           {seam(band), seam(band + 1)},
           band > 0 ? 1 : 0,
           band + 1 < bands ? -1 : 0,
           task % range.planes,
           tile});
    });
    team.run((bands - 1) * range.planes, [&](Index task) {
      const Index row = seam(task / range.planes + 1);
      run({turns, range.x, {row, row}, -1, 1, task % range.planes, tile});
    });
  }
}

}  // namespace weft
