// The states that episodes begin from. A reset takes from 68 to 474 frames, and would hold up a
// batch.
#pragma once

#include <environments/atari/batch/consoles.hpp>
#include <environments/atari/console/interpreter.hpp>

#include <vector>

namespace weft::atari {

struct StartStates {
  std::vector<State> states;
  std::vector<Byte> pictures;  ///< Screen::bytes for each state.

  /// They come from one reset after another, so they differ in the timer and in the RAM that a
  /// reset leaves alone. Their numbers of no-ops are spread evenly. The first has no sticky
  /// actions, and is that of ALE's first episode.
  StartStates(const Interpreter& cpu, const Rom& rom, const Rules& rules, const Protocol& protocol,
              int count);
};

}  // namespace weft::atari
