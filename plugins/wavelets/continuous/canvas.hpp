// Draws on an RGB picture of bytes. Whatever falls outside it is left out.
#pragma once

#include <weft/sdk/range.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace weft::wavelets::continuous {

using Colour = std::array<std::uint8_t, 3>;

class Canvas {
 public:
  static constexpr Index text_height = 14;

  /// The picture is dense.
  explicit Canvas(const Tensor& picture)
      : pixels_(picture.data<std::uint8_t>()),
        width_(picture.shape(1)),
        height_(picture.shape(0)) {}

  void fill(Interval x, Interval y, Colour colour) const;

  /// `left` and `top` are the text's corner. A character that the font lacks is a space.
  void write(Index left, Index top, std::string_view text, Colour colour) const;
  static Index width_of(std::string_view text);

 private:
  std::uint8_t* pixels_;
  Index width_, height_;
};

}  // namespace weft::wavelets::continuous
