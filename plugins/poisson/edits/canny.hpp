// Canny's edge detector (1986). On 8-bit pictures it finds the same pixels as OpenCV's does.
#pragma once

#include <poisson/edits/host.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace weft::poisson {

class Edges {
 public:
  /// How far beyond `part` the picture is read.
  static constexpr Index reach = 4;

  /// Finds the edges in `part` of the picture. The thresholds are for |dx| + |dy| of Sobel's
  /// operator, which is `aperture` pixels wide, in the channel where that is largest. White counts
  /// as 255.
  Edges(const Host& host, const Samples& picture, const Rectangle& part,
        std::array<double, 2> thresholds, int aperture);

  bool operator()(Index x, Index y) const {
    return part_.contains(x, y) && kinds_[index_of(x, y)] == Kind::strong;
  }

 private:
  enum class Kind : std::uint8_t { none, weak, strong };

  /// The arrays cover the part and a margin of one pixel.
  [[nodiscard]] Index index_of(Index x, Index y) const {
    return (y - part_.y.begin + 1) * pitch_ + x - part_.x.begin + 1;
  }

  /// Makes every weak pixel strong that is connected to a strong one.
  void follow_edges();

  Rectangle part_;
  Index pitch_;
  std::vector<Kind> kinds_;
};

}  // namespace weft::poisson
