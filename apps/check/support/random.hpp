// Seeded random numbers that are the same with every standard library.
#pragma once

#include <weft/tensor.hpp>

#include <cstdint>
#include <random>

namespace weft::test {

class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// From 0 up to 1.
  double real() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

  /// Both ends are included.
  Index between(Index least, Index most) {
    return least + static_cast<Index>(engine_() % (most - least + 1));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace weft::test
