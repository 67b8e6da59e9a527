// std::mt19937 (Matsumoto and Nishimura, 1998) for kernels. ALE draws its random numbers from it.
#pragma once

#include <environments/atari/console/basics.hpp>

namespace weft::atari {

struct MersenneTwister {
  static constexpr int size = 624;

  std::array<std::uint32_t, size> words;
  std::uint32_t place;

  WEFT_KERNEL void seed(std::uint32_t word) {
    WEFT_ROLLED
    for (int i = 0; i < size; ++i) {
      words[i] = word;
      word = 1'812'433'253U * (word ^ word >> 30U) + i + 1;
    }
    place = 0;
  }

  /// It renews one word in each draw, so that no draw is slower than another.
  WEFT_KERNEL std::uint32_t draw() {
    const std::uint32_t next = (place + 1) % size;
    const std::uint32_t joined = (words[place] & 0x8000'0000U) | (words[next] & 0x7FFF'FFFFU);
    std::uint32_t y = words[(place + 397) % size] ^ joined >> 1U ^ (joined & 1U) * 0x9908'B0DFU;
    words[place] = y;
    place = next;
    y ^= y >> 11U;
    y ^= y << 7U & 0x9D2C'5680U;
    y ^= y << 15U & 0xEFC6'0000U;
    return y ^ y >> 18U;
  }

  /// A uniform number below `bound`, by Lemire's method (2019). It rejects at most one draw in
  /// four million. The limit on its tries keeps a damaged state from hanging it.
  WEFT_KERNEL int draw_below(std::uint32_t bound) {
    for (int tries = 1;; ++tries) {
      const std::uint64_t product = std::uint64_t{draw()} * bound;
      if (static_cast<std::uint32_t>(product) >= (0 - bound) % bound || tries == 4)
        return static_cast<int>(product >> 32U);
    }
  }
};

}  // namespace weft::atari
