// Reads and writes the pixels of a picture of any type, in the canvas's coordinates.
#pragma once

#include <poisson/masks/pixel_set.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace weft::poisson {

/// Three channels. A grey picture has the same value in each.
template <class T>
using Rgb = std::array<T, 3>;

/// Calls visit(c) on the three channels, unrolled so that an Rgb stays in registers.
template <class Visit>
WEFT_KERNEL void for_rgb(const Visit& visit) {
  WEFT_UNROLL
  for (int c = 0; c < 3; ++c) visit(c);
}

/// Rec. 601
WEFT_KERNEL inline float luma_of(const Rgb<float>& colour) {
  return static_cast<float>(0.299 * colour[0] + 0.587 * colour[1] + 0.114 * colour[2]);
}

/// What a kernel sees of a Picture. With an empty `place` it is no picture, and shows nothing.
struct Samples {
  enum class Type : std::uint8_t { uint8, uint16, float32, float64 };

  std::byte* data = nullptr;  ///< The leftmost pixel of `first_row`.
  Index first_row = 0;
  Index row_stride = 0, column_stride = 0, channel_stride = 0;  ///< In elements.
  Rectangle place;
  double white = 1;
  int channels = 1;
  Type type = Type::uint8;
  bool takes_luma = false;  ///< Whether colour() gives the luma in each channel.

  [[nodiscard]] WEFT_KERNEL int colours() const { return channels >= 3 ? 3 : 1; }

  /// Whether colour() gives the bytes of a dense RGB picture as they are.
  [[nodiscard]] bool holds_rgb_bytes() const {
    return type == Type::uint8 && channels == 3 && column_stride == 3 && channel_stride == 1 &&
           !takes_luma;
  }

  template <class T>
  [[nodiscard]] WEFT_KERNEL T* pixel(Index x, Index y) const {
    return reinterpret_cast<T*>(data) + (y - first_row) * row_stride +
           (x - place.x.begin) * column_stride;
  }

  /// Calls visitor(the pixel's address), which has the picture's own element type.
  template <class Visitor>
  WEFT_KERNEL auto visit(Index x, Index y, const Visitor& visitor) const {
    if (type == Type::uint8) return visitor(pixel<std::uint8_t>(x, y));
    if (type == Type::uint16) return visitor(pixel<std::uint16_t>(x, y));
    if (type == Type::float32) return visitor(pixel<float>(x, y));
    return visitor(pixel<double>(x, y));
  }

  WEFT_KERNEL double operator()(Index x, Index y, int channel) const {
    return visit(x, y, [&](const auto* own) -> double { return own[channel * channel_stride]; });
  }

  /// White if the picture has no alpha.
  [[nodiscard]] WEFT_KERNEL double alpha(Index x, Index y) const {
    return channels % 2 == 0 ? (*this)(x, y, channels - 1) : white;
  }

  /// Whether the picture covers (x, y), and is not transparent there.
  [[nodiscard]] WEFT_KERNEL bool is_visible(Index x, Index y) const {
    return place.contains(x, y) && !(alpha(x, y) <= 0);
  }

  template <class T>
  [[nodiscard]] WEFT_KERNEL Rgb<T> stored(Index x, Index y) const {
    const Index step = channels >= 3 ? channel_stride : 0;
    return visit(x, y, [&](const auto* own) {
      return Rgb<T>{static_cast<T>(own[0]), static_cast<T>(own[step]),
                    static_cast<T>(own[2 * step])};
    });
  }

  /// The values that the equation takes, on the picture's own scale. NaN where it is not visible.
  [[nodiscard]] WEFT_KERNEL Rgb<float> colour(Index x, Index y) const {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    if (!is_visible(x, y)) return {nan, nan, nan};
    const Rgb<float> own = stored<float>(x, y);
    if (!takes_luma || channels < 3) return own;
    const float luma = luma_of(own);
    return {luma, luma, luma};
  }

  WEFT_KERNEL void store(Index x, Index y, int channel, double value) const {
    visit(x, y, [&](auto* own) { assign(own[channel * channel_stride], value); });
  }

  /// Integers are rounded and clamped; floats are neither.
  template <class T>
  WEFT_KERNEL static void assign(T& sample, double value) {
    if constexpr (std::is_integral_v<T>) value = lesser(greater(0.0, value + 0.5), weft::white<T>);
    sample = static_cast<T>(value);
  }
};

}  // namespace weft::poisson
