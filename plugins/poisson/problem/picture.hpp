// An image and its position on the canvas: the coordinates that source, mask and target share.
#pragma once

#include <weft/sdk/memory/device_tensor.hpp>

#include <poisson/problem/samples.hpp>

#include <memory>

namespace weft::poisson {

struct Picture {
  Tensor image;
  Rectangle place;
  std::shared_ptr<void> owner;  ///< Holds the image, unless that is the caller's.
  DeviceTensor loaded;          ///< The rows that kernels may read.
  bool takes_luma = false;      ///< As in Samples.

  /// No picture.
  Picture() = default;

  /// Places the image's top-left pixel at (x, y) on the canvas.
  Picture(const Tensor& tensor, Index x, Index y)
      : image(tensor.as_part(0, 0, tensor.shape(0))),
        place{{x, x + tensor.shape(1)}, {y, y + tensor.shape(0)}} {}

  explicit operator bool() const { return static_cast<bool>(image); }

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
    if (image && !loaded.view) loaded = to_device(ex, rows(wanted));
  }

  [[nodiscard]] Index colours() const { return image.shape(2) >= 3 ? 3 : 1; }
  [[nodiscard]] bool has_alpha() const { return image.shape(2) > colours(); }
  [[nodiscard]] bool is_float() const { return image && image.dtype().code == WEFT_FLOAT; }
  [[nodiscard]] double white() const;

  /// The loaded rows, for kernels.
  [[nodiscard]] Samples samples() const { return samples_of(loaded.view); }

  /// The whole image, which must be in host memory.
  [[nodiscard]] Samples host_samples() const { return samples_of(image); }

  /// Its width and height for a message, such as "640x480".
  [[nodiscard]] std::string size_text() const;

 private:
  [[nodiscard]] Samples samples_of(const Tensor& part) const;
};

}  // namespace weft::poisson
