// Finds a ROM, reads it, and tells which game and which kind of cartridge it is.
#pragma once

#include <weft/sdk/context.hpp>

#include <environments/atari/games/game.hpp>

#include <string>
#include <vector>

namespace weft::atari {

struct RomFile {
  std::vector<Byte> bytes;
  std::string checksum;
  Game game;  ///< It has no name if the ROM is unknown.
  bool has_ram = false;

  [[nodiscard]] Rom rom() const { return {bytes.data(), game.size, game.banking, has_ram}; }
};

/// `place` is a file, a folder, or empty for the usual folders. `name` may be empty if it is a
/// file. Throws InputError if there is no such ROM, or if it cannot be run.
RomFile load_rom(const std::string& name, const std::string& place, const Context& context);

}  // namespace weft::atari
