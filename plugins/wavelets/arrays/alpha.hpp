// The alpha channel of a picture. A pixel whose alpha is 0 is transparent.
#pragma once

#include <wavelets/kernels.hpp>

namespace weft::wavelets {

/// Whether any alpha is 0. It is false for no tensor.
bool has_transparent_pixels(const Tensor& alpha);

/// The last channel of an array whose attributes say that it has alpha, or no tensor.
Tensor alpha_of(const Tensor& array, const Options& attributes);

/// A dense copy of a picture with alpha, in which the transparent pixels are black.
DeviceTensor with_transparent_pixels_black(Kernels& kernels, const Tensor& picture);

}  // namespace weft::wavelets
