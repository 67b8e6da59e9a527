// A checksum of a game on the check cartridge, and the one that ale-py 0.12.1 gives.
#pragma once

#include "environments/atari/checks/cartridge.hpp"
#include "environments/checks/games.hpp"

namespace weft::test {

/// tests/plugins/atari/ale_checksum.py prints it.
inline constexpr std::uint32_t ale_checksum = 4292037407;

/// FNV-1a over 100 frames, with a game's end and a true reset among them.
inline std::uint32_t atari_checksum(const Runner& runner) {
  const CheckCartridge cartridge;
  Games games(runner, "atari", 1,
              cartridge.options({{"observation", "ram"},
                                 {"frame-skip", 1},
                                 {"start-states", 0},
                                 {"seed", 1},
                                 {"autoreset", "next-step"}}),
              true);
  std::uint32_t sum = 2'166'136'261;
  const auto add = [&](auto byte) { sum = (sum ^ static_cast<std::uint8_t>(byte)) * 16'777'619; };
  for (int frame = 0; frame < 100; ++frame) {
    games.actions[0] = frame / 3 % 18;
    games.step();
    std::ranges::for_each(games.of("observations", 0), add);
    add(games.of("rewards", 0)[0]);
    add(games.has("terminated", 0));
    if (frame % 10 != 0) continue;
    std::ranges::for_each(games.picture(), add);
    add(games.of<std::int32_t>("lives", 0)[0]);
  }
  return sum;
}

}  // namespace weft::test
