// An image and its position on the canvas: the coordinates that source, mask and target share.
#pragma once

#include <weft/sdk/memory/device_tensor.hpp>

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
  Index first_row, row_stride, channels;
  Rectangle place;

  WEFT_KERNEL T& operator()(Index x, Index y, Index channel) const {
    return data[(y - first_row) * row_stride + (x - place.x.begin) * channels + channel];
  }

  [[nodiscard]] WEFT_KERNEL bool is_transparent(Index x, Index y) const {
    return channels % 2 == 0 && (*this)(x, y, channels - 1) <= 0;
  }

  /// Whether the picture covers (x, y), and is not transparent there.
  [[nodiscard]] WEFT_KERNEL bool is_visible(Index x, Index y) const {
    return place.contains(x, y) && !is_transparent(x, y);
  }
};

struct Picture {
  Tensor image;
  Rectangle place;
  DeviceTensor loaded;  ///< The rows that kernels may read.

  /// Places the image's top-left pixel at (x, y) on the canvas.
  Picture(const Tensor& tensor, Index x, Index y)
      : image(tensor.as_part(0, 0, tensor.shape(0))),
        place{{x, x + tensor.shape(1)}, {y, y + tensor.shape(0)}} {}

  /// The part of the image that lies in the `wanted` rows of the canvas.
  [[nodiscard]] Tensor rows(Interval wanted) const {
    const Interval own = wanted & place.y;
    return image.rows(own.begin - place.y.begin, own.size());
  }

  /// The `wanted` rows of the canvas, in the loaded copy.
  [[nodiscard]] Tensor loaded_rows(Interval wanted) const {
    const Index first = wanted.begin - place.y.begin - loaded.view.raw().offset[0];
    return loaded.view.rows(first, wanted.size());
  }

  /// Lets kernels read the `wanted` rows of the canvas, unless the picture is loaded already.
  template <Executor Ex>
  void load(Ex& ex, Interval wanted) {
    if (!loaded.view) loaded = to_device(ex, rows(wanted));
  }

  /// Takes the same pixels in a device's memory in place of the image.
  template <Executor Ex>
  void use_in_place(Ex& ex, const Tensor& on_device) {
    image = on_device.as_part(0, 0, on_device.shape(0));
    loaded = to_device(ex, image);
  }

  [[nodiscard]] Index colours() const { return image.shape(2) >= 3 ? 3 : 1; }
  [[nodiscard]] bool has_alpha() const { return image.shape(2) > colours(); }
  [[nodiscard]] bool is_float() const { return image.dtype().code == WEFT_FLOAT; }
  [[nodiscard]] double white() const {
    return visit_pixel_type(image, []<class T>(T) { return weft::white<T>; });
  }

  template <class T>
  [[nodiscard]] Pixels<T> pixels() const {
    return {loaded.view.data<T>(), place.y.begin + loaded.view.raw().offset[0],
            image.shape(1) * image.shape(2), image.shape(2), place};
  }

  /// Calls `visitor` with the Pixels of the image's own element type.
  template <class Visitor>
  decltype(auto) visit(const Visitor& visitor) const {
    return visit_pixel_type(image, [&]<class T>(T) { return visitor(pixels<T>()); });
  }
};

}  // namespace weft::poisson
