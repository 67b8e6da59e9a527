// Samples of a width that no type of C++ has.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "formats/image/tiff/codec/page.hpp"

namespace weft::formats::tiff {

inline constexpr double greatest_half = 65504;

/// A float of 16 bits has 5 in its exponent, and one of 24 has 7.
inline float widened(std::uint32_t code, int bits) {
  const int fraction = bits == 16 ? 10 : 16;
  const std::uint32_t magnitude = code & ((1U << (bits - 1)) - 1);
  const std::uint32_t infinity = (bits == 16 ? 31U : 127U) << fraction;
  const float rebias = bits == 16 ? 0x1p112F : 0x1p64F;
  const float value = magnitude < infinity
                          ? std::bit_cast<float>(magnitude << (23 - fraction)) * rebias
                      : magnitude == infinity ? INFINITY
                                              : NAN;
  return code == magnitude ? value : -value;
}

/// Rounds to the nearest half float, and a tie to the even one.
inline std::uint16_t half_of(float value) {
  constexpr std::uint32_t infinity = 0x7C00;
  if (std::isnan(value)) return infinity | 0x200U;
  const auto code = std::bit_cast<std::uint32_t>(std::abs(value) * 0x1p-112F);
  return std::min((code + 0xFFFU + (code >> 13U & 1U)) >> 13U, infinity) |
         (std::signbit(value) ? 0x8000U : 0U);
}

/// Reads `count` samples of up to 32 bits, and stores them `stride` apart. A sample starts with its
/// highest bit, unless `is_little_endian`.
template <class T>
void unpack_bits(const unsigned char* from, int bits, bool is_little_endian, Index count, T* to,
                 Index stride) {
  std::uint64_t pending = 0;
  int held = 0;
  for (Index i = 0; i < count; ++i) {
    std::uint32_t code = 0;
    if (is_little_endian) {
      for (int shift = 0; shift < bits; shift += 8) code |= std::uint32_t{*from++} << shift;
    } else {
      for (; held < bits; held += 8) pending = pending << 8U | *from++;
      held -= bits;
      code = pending >> held & ((1U << bits) - 1);
    }
    if constexpr (std::is_floating_point_v<T>) {
      to[i * stride] = widened(code, bits);
    } else {
      const Index sign = std::is_signed_v<T> ? Index{1} << (bits - 1) : 0;
      to[i * stride] = static_cast<T>((code ^ sign) - sign);
    }
  }
}

/// Appends integers with their highest bit first, or little-endian half floats. It fills the last
/// byte with zeros.
template <class T>
void pack_bits(const T* from, int bits, Index count, std::string& to) {
  std::uint64_t pending = 0;
  int held = 0;
  for (const T sample : std::span(from, count)) {
    if constexpr (std::is_floating_point_v<T>) {
      to += little_endian(half_of(static_cast<float>(sample)), 2);
    } else {
      pending = pending << bits | (sample & ((1U << bits) - 1));
      for (held += bits; held >= 8; held -= 8) to += static_cast<char>(pending >> (held - 8));
    }
  }
  if (held > 0) to += static_cast<char>(pending << (8 - held));
}

}  // namespace weft::formats::tiff
