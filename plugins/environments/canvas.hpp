// An RGB picture that an environment draws with filled rectangles, for videos.
#pragma once

#include <weft/sdk/range.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace weft::environments {

using Colour = std::array<std::uint8_t, 3>;

class Canvas {
 public:
  void clear(Index width, Index height, Colour colour) {
    width_ = width;
    pixels_.assign(width * height, colour);
  }

  /// The rectangle is clipped to the picture.
  void fill(Interval xs, Interval ys, Colour colour) {
    xs = xs & Interval{0, width_};
    ys = ys & Interval{0, height()};
    for (Index y = ys.begin; y < ys.end && !xs.empty(); ++y)
      std::fill_n(&pixels_[y * width_ + xs.begin], xs.size(), colour);
  }

  [[nodiscard]] Tensor tensor() const {
    return {pixels_.data(), dtype_of<std::uint8_t>(), {height(), width_, 3}};
  }

 private:
  [[nodiscard]] Index height() const { return std::ssize(pixels_) / width_; }

  Index width_ = 1;
  std::vector<Colour> pixels_;
};

}  // namespace weft::environments
