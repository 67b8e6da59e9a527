// Runs many turns of a stencil on data that is in cache, in place and with no redundant work.
//
// Turn t of a point needs turn t - 1 of its neighbours. So a tile can go through turn after turn if
// it slides one step back each time, onto points that earlier tiles have brought up to date.
// Threads take bands of rows that shrink by a row at each seam with each turn; a second phase fills
// in the wedges left at the seams:
//
//   turn   0 0 0 0 w w w w w w 1 1 1 1
//    ^     0 0 0 0 0 w w w w 1 1 1 1 1
//    |     0 0 0 0 0 0 w w 1 1 1 1 1 1
//    |     0 0 0 0 0 0 0 1 1 1 1 1 1 1
//    +---> row
#pragma once

#include <weft/sdk/range.hpp>
#include <weft/sdk/team.hpp>

#include <functional>

namespace weft {

/// One band or wedge of one plane, through some consecutive turns.
struct SkewedTask {
  /// Tiles slide by this many columns, not by one, so that their rows stay aligned to vectors.
  static constexpr Index column_slide = 8;

  Interval turns;
  Interval columns;
  Interval rows;                         ///< At the first turn.
  Index begin_slope = 0, end_slope = 0;  ///< How the ends of `rows` move with each turn.
  Index plane = 0;
  Tile tile;

  /// Calls block(turn, columns, rows, plane) in an order that respects the stencil.
  template <class Block>
  void for_each_block(const Block& block) const {
    const Index depth = turns.size();
    const Index slide = tile.columns < columns.size() ? column_slide : 0;
    for (Index y = rows.begin; y < rows.end + depth + end_slope * depth; y += tile.rows) {
      for (Index x = columns.begin; x < columns.end + slide * depth; x += tile.columns) {
        for (Index t = 0; t < depth; ++t) {
          const Interval reach{rows.begin + begin_slope * t, rows.end + end_slope * t};
          block(turns.begin + t, Interval{x, x + tile.columns}.shifted(-slide * t),
                Interval{y, y + tile.rows}.shifted(-t) & reach, plane);
        }
      }
    }
  }
};

/// Splits `count` turns over `range` into tasks, and has the team run them in a valid order.
void skew_in_time(Team& team, const Range& range, Index count, Tile tile,
                  const std::function<void(const SkewedTask&)>& run);

}  // namespace weft
