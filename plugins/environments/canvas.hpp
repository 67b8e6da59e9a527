// A picture for people to look at, made of blocks of colour.
#pragma once

#include <weft/sdk/range.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace weft::ppo {

using Colour = std::array<std::uint8_t, 3>;

class Canvas {
 public:
  void clear(Index width, Index height, Colour colour) {
    width_ = width;
    pixels_.assign(width * height, colour);
  }

  /// What lies outside the picture is left out.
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

}  // namespace weft::ppo
