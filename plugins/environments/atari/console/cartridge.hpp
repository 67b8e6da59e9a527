// A cartridge: its ROM, and the way that it switches banks.
#pragma once

#include <environments/atari/console/basics.hpp>

namespace weft::atari {

/// The usual names, which come from an address that switches banks.
enum class Banking : Byte { none, f8, f6, f4, e0, fe };

/// The parts of a cartridge that never change. All consoles of a batch share them.
struct Rom {
  static constexpr int slice_size = 1024, bank_size = 4096;

  const Byte* bytes = nullptr;
  int size = 0;
  Banking banking = Banking::none;
  bool has_ram = false;  ///< A Superchip: 128 bytes, written from $1000 and read from $1080.

  /// The addresses, from $1000 to $2000, at which any access switches banks.
  [[nodiscard]] WEFT_KERNEL constexpr Interval hot_spots() const {
    if (banking == Banking::f8) return {0x1FF8, 0x1FFA};
    if (banking == Banking::f6) return {0x1FF6, 0x1FFA};
    if (banking == Banking::f4) return {0x1FF4, 0x1FFC};
    return banking == Banking::e0 ? Interval{0x1FE0, 0x1FF8} : Interval{0x2000, 0x2000};
  }

  /// The addresses between the RAM and the hot spots, where a read has no side effect.
  [[nodiscard]] WEFT_KERNEL constexpr Interval plain_addresses() const {
    return {has_ram ? 0x1100 : 0x1000, hot_spots().begin};
  }
};

struct Cartridge {
  /// The slice of the ROM that each kilobyte of addresses shows. The 6507 has 13 address lines, but
  /// FE tells its banks apart by bit 13, so this covers 16 kilobytes.
  std::array<Byte, 16> slices{};
  Ram ram{};

  WEFT_KERNEL void reset(const Rom& rom) {
    const bool starts_in_bank_1 = rom.banking == Banking::f8 || rom.banking == Banking::e0;
    select_bank(rom, starts_in_bank_1 ? 1 : 0);
    for (int i = 0; i < 8 && rom.banking == Banking::fe; ++i) slices[i] += 4;
  }

  /// The place in the ROM that an address shows.
  [[nodiscard]] WEFT_ATARI_INLINE int offset_of(unsigned address) const {
    return slices[address / Rom::slice_size % 16] * Rom::slice_size + address % Rom::slice_size;
  }

  WEFT_KERNEL Byte read(const Rom& rom, Address address) {
    switch_banks(rom, address);
    if (rom.has_ram && (address & 0xF80U) == 0x80) return ram[address % ram_size];
    return rom.bytes[offset_of(address)];
  }

  WEFT_KERNEL void write(const Rom& rom, Address address, Byte value) {
    switch_banks(rom, address);
    if (rom.has_ram && (address & 0xF80U) == 0) ram[address % ram_size] = value;
  }

 private:
  WEFT_KERNEL void select_bank(const Rom& rom, int bank) {
    const int last_slice = rom.size / Rom::slice_size - 1;
    WEFT_ROLLED_ON_GPU
    for (int i = 0; i < 16; ++i) slices[i] = (4 * bank + i % 4) & last_slice;
  }

  WEFT_KERNEL void switch_banks(const Rom& rom, Address address) {
    const Interval hot_spots = rom.hot_spots();
    if (!hot_spots.contains(address & 0x1FFFU)) return;
    const int choice = static_cast<int>((address & 0x1FFFU) - hot_spots.begin);
    if (rom.banking != Banking::e0) return select_bank(rom, choice);
    for (int i = choice / 8; i < 16; i += 4) slices[i] = choice % 8;
  }
};

}  // namespace weft::atari
