// The format `weft-atari-state`: all that a batch of consoles needs to go on, as named arrays.
#pragma once

#include <environments/atari/batch/consoles.hpp>

#include <list>
#include <string>
#include <vector>

namespace weft::atari {

/// The arrays, and the memory that they lie in.
struct SavedState {
  Data data;
  std::list<std::vector<std::byte>> storage;
};

SavedState save_state(Memory& memory, const Consoles& all, const Spaces& spaces,
                      const std::string& checksum);

/// The saved state has a row for each console; or one row, which every console gets with random
/// numbers from its own seed. Throws InputError, and changes nothing, if it does not suit the
/// consoles.
void restore_state(Memory& memory, const Consoles& all, const Spaces& spaces,
                   const std::string& checksum, const Data& saved,
                   std::span<const std::uint32_t> seeds);

}  // namespace weft::atari
