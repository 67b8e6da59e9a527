// Random numbers as a function of a seed and a counter, so that no thread or rank has a state.
#pragma once

#include <weft/sdk/range.hpp>

#include <cstdint>

namespace weft {

/// SplitMix64 (Steele, Lea and Flood, 2014), at any place in its sequence.
WEFT_KERNEL constexpr std::uint64_t random_bits(std::uint64_t seed, std::uint64_t counter) {
  std::uint64_t z = seed + (counter + 1) * 0x9E3779B97F4A7C15U;
  z = (z ^ z >> 30U) * 0xBF58476D1CE4E5B9U;
  z = (z ^ z >> 27U) * 0x94D049BB133111EBU;
  return z ^ z >> 31U;
}

/// From 0 up to, and without, 1.
WEFT_KERNEL constexpr float random_unit(std::uint64_t seed, std::uint64_t counter) {
  return static_cast<float>(random_bits(seed, counter) >> 40U) * 0x1p-24F;
}

}  // namespace weft
