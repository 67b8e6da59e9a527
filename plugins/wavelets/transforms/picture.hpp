// Draws bands as a picture. An image's bands lie as in the packed array. A signal's bands are
// strips, with the coarsest on top.
#pragma once

#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

/// Throws InputError for an array that cannot be drawn, such as a volume.
void check_drawable(const Layout& layout);

/// The picture's rows, columns and channels.
Shape picture_shape(const Layout& layout);

/// The approximation runs from black to white. A detail is grey where it is zero.
void draw_pyramid(const Layout& layout, const Bands& bands, const Tensor& picture);

}  // namespace weft::wavelets
