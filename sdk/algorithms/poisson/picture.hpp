// An image, placed on a canvas.
#pragma once

#include <weft/sdk/range.hpp>
#include <weft/tensor.hpp>

namespace weft::poisson {

struct Rectangle {
  Interval x, y;

  [[nodiscard]] WEFT_KERNEL bool contains(Index at_x, Index at_y) const {
    return x.contains(at_x) && y.contains(at_y);
  }
  [[nodiscard]] bool empty() const { return x.empty() || y.empty(); }
  [[nodiscard]] Index area() const { return x.size() * y.size(); }
  [[nodiscard]] Rectangle shifted(Index dx, Index dy) const {
    return {x.shifted(dx), y.shifted(dy)};
  }
  Rectangle operator&(const Rectangle& other) const { return {x & other.x, y & other.y}; }
  bool operator==(const Rectangle&) const = default;
};

/// What a kernel sees of a Picture, in the canvas's coordinates.
template <class T>
struct Pixels {
  T* data;
  Index row_stride, column_stride, channel_stride;
  Rectangle place;

  WEFT_KERNEL T& operator()(Index x, Index y, Index channel) const {
    return data[(y - place.y.begin) * row_stride + (x - place.x.begin) * column_stride +
                channel * channel_stride];
  }
};

struct Picture {
  Tensor image;
  Rectangle place;

  Picture() = default;

  /// With its top-left pixel at (x, y).
  Picture(const Tensor& tensor, Index x, Index y)
      : image(tensor), place{{x, x + tensor.shape(1)}, {y, y + tensor.shape(0)}} {}

  [[nodiscard]] Index colours() const { return image.shape(2) >= 3 ? 3 : 1; }
  [[nodiscard]] bool has_alpha() const { return image.shape(2) > colours(); }
  [[nodiscard]] Interval alpha_channel() const { return {colours(), colours() + 1}; }
  [[nodiscard]] bool is_float() const { return image.dtype().code == WEFT_FLOAT; }
  [[nodiscard]] double white() const {
    return visit_pixel_type(image, []<class T>(T) { return weft::white<T>; });
  }

  template <class T>
  [[nodiscard]] Pixels<T> pixels() const {
    return {image.data<T>(), image.stride(0), image.stride(1), image.stride(2), place};
  }

  /// Calls `visitor` with the Pixels of the image's own element type.
  template <class Visitor>
  decltype(auto) visit(const Visitor& visitor) const {
    return visit_pixel_type(image, [&]<class T>(T) { return visitor(pixels<T>()); });
  }
};

}  // namespace weft::poisson
