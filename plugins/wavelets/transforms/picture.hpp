// Bands as a picture. An image's lie as they are packed; a signal's are strips, the coarsest on
// top.
#pragma once

#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

/// Throws InputError for what has no picture, such as a volume.
void check_drawable(const Layout& layout);

/// Rows, columns and channels.
Shape picture_shape(const Layout& layout);

/// The approximation runs from black to white. A detail is grey where it is zero.
void draw_pyramid(const Layout& layout, const Bands& bands, const Tensor& picture);

}  // namespace weft::wavelets
