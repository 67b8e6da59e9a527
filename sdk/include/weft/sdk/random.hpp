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

/// A uniform number in [0, 1).
WEFT_KERNEL constexpr float random_unit(std::uint64_t seed, std::uint64_t counter) {
  return static_cast<float>(random_bits(seed, counter) >> 40U) * 0x1p-24F;
}

/// A standard normal number, by Box and Muller's transform of the two halves of one draw.
WEFT_KERNEL inline float random_normal(std::uint64_t seed, std::uint64_t counter) {
  const std::uint64_t bits = random_bits(seed, counter);
  const float radius = static_cast<float>((bits >> 40U) + 1) * 0x1p-24F;
  const float turn = static_cast<float>(bits & 0xFFFFFFU) * 0x1p-24F;
  return std::sqrt(-2 * std::log(radius)) * std::cos(6.2831853F * turn);
}

}  // namespace weft
