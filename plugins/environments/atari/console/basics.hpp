// The types, sizes and attributes that all parts of the console use.
#pragma once

#include <weft/sdk/range.hpp>

#include <array>
#include <cstdint>

// The CPU's interpreter calls these functions with a constant opcode or register, and relies on the
// compiler to keep only that case of their switch.
#define WEFT_ATARI_INLINE [[gnu::always_inline]] WEFT_KERNEL inline

namespace weft::atari {

using Byte = std::uint8_t;
using Address = std::uint16_t;

inline constexpr int ram_size = 128;
using Ram = std::array<Byte, ram_size>;

/// The picture, as ALE cuts it out of a frame.
inline constexpr int screen_columns = 160, screen_rows = 210;
inline constexpr int screen_pixels = screen_columns * screen_rows;

/// The TIA draws a pixel in each clock, and the processor has a cycle in every third.
inline constexpr int clocks_per_cycle = 3;
inline constexpr int clocks_per_line = 228, blank_clocks = clocks_per_line - screen_columns;
inline constexpr int cycles_per_line = clocks_per_line / clocks_per_cycle;

WEFT_KERNEL constexpr bool has_bit(unsigned value, int bit) { return (value >> bit & 1U) != 0; }

/// The number of the lowest bit that is set. `bits` is not 0.
WEFT_KERNEL inline int lowest_bit(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

/// The table of function(0) to function(Size - 1).
template <int Size, class Function>
WEFT_KERNEL constexpr auto tabulate(Function function) {
  std::array<decltype(function(0)), Size> table{};
  for (int i = 0; i < Size; ++i) table[i] = function(i);
  return table;
}

}  // namespace weft::atari
