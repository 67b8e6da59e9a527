#include "problem.hpp"

#include <algorithm>

namespace weft::fpie {

Problem::Problem(const Command& command, const formats::Warn& warn)
    : source_(formats::read_image(command.source, warn, formats::Decoding::rgb8)),
      target_(formats::read_image(command.target, warn, formats::Decoding::rgb8)) {
  if (command.mask.empty()) {
    static constexpr std::uint8_t white = 255;
    select(Tensor(&white, source_.pixels.shape(), {0, 0, 0}));
  } else {
    select(formats::read_image(command.mask, warn, formats::Decoding::rgb8).pixels);
  }
  if (unknowns_ == 0) {
    throw InputError(
        "the mask is empty: inside its border no pixel has a mean of 128 or more; `weft poisson` "
        "also takes 0/1 masks, and masks held in alpha");
  }
  check_crop(source_.pixels, "source", '0', command.h0, command.w0);
  check_crop(target_.pixels, "target", '1', command.h1, command.w1);
}

/// A mean of at least 128 selects a pixel, but never on the mask's border.
void Problem::select(const Tensor& mask) {
  top_ = height_ = mask.shape(0);
  left_ = width_ = mask.shape(1);
  selected_.assign(height_ * width_, 0);
  for (Index y = 1; y + 1 < height_; ++y) {
    for (Index x = 1; x + 1 < width_; ++x) {
      const std::uint8_t* pixel =
          mask.data<std::uint8_t>() + y * mask.stride(0) + x * mask.stride(1);
      if (pixel[0] + pixel[mask.stride(2)] + pixel[2 * mask.stride(2)] < 3 * 128) continue;
      selected_[y * width_ + x] = 1;
      ++unknowns_;
      top_ = std::min(top_, y - 1);
      bottom_ = std::max(bottom_, y + 1);
      left_ = std::min(left_, x - 1);
      right_ = std::max(right_, x + 1);
    }
  }
}

void Problem::check_crop(const Tensor& image, const char* name, char digit, Index row,
                         Index column) const {
  if (top_ + row >= 0 && bottom_ + row < image.shape(0) && left_ + column >= 0 &&
      right_ + column < image.shape(1)) {
    return;
  }
  throw InputError(concat("the mask needs rows ", top_ + row, " to ", bottom_ + row,
                          " and columns ", left_ + column, " to ", right_ + column, " of the ",
                          name, ", which has ", image.shape(0), " rows and ", image.shape(1),
                          " columns; change -h", digit, " and -w", digit,
                          ", or use `weft poisson`, which clips"));
}

void Problem::bind(Operation& poisson) const {
  poisson.port("source") = source_.pixels;
  poisson.port("mask") = Tensor(selected_.data(), {height_, width_});
  poisson.port("target") = target_.pixels;
}

Index Problem::variables(const Command& command) const {
  return command.method == "equ" ? unknowns_ + 1 : (bottom_ - top_ + 1) * (right_ - left_ + 1);
}

}  // namespace weft::fpie
