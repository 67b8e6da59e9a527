// The alpha channel of a picture. A pixel whose alpha is 0 is transparent.
#pragma once

#include <wavelets/kernels.hpp>

namespace weft::wavelets {

/// Whether any alpha is 0. It is false for no tensor.
bool has_transparent_pixels(const Tensor& alpha);

/// Whether the last axis of an array with this shape and these attributes ends in alpha.
bool has_alpha(const std::vector<Index>& shape, const Options& attributes);

/// That last channel, or no tensor.
Tensor alpha_of(const Tensor& array, const Options& attributes);

/// A view of the other channels, or the whole array if it has no alpha.
Tensor without_alpha(const Tensor& array, const Options& attributes);

/// A dense copy of a picture with alpha, in which the transparent pixels are black.
DeviceTensor with_transparent_pixels_black(Kernels& kernels, const Tensor& picture);

}  // namespace weft::wavelets
