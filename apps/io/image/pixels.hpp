// Conversions of pictures, which are rows x columns x channels. With 2 or 4 channels, the last is
// alpha.
#pragma once

#include <optional>

#include "samples/array.hpp"

namespace weft::formats {

/// A dense picture with that type and number of channels, scaled so that white stays white. Colour
/// becomes grey as its luma. Alpha may be left out, but not added. It is a view of `pixels` if
/// nothing has to change.
OwnedData converted_pixels(const Tensor& pixels, weft_dtype dtype, Index channels, int threads = 1);

/// A dense copy that shows upright what is stored in one of EXIF's orientations, from 1 to 8. A
/// stack has a further first axis.
OwnedData turned_upright(const Tensor& stored, int orientation, int threads);

/// A copy of integers, scaled from `own_white` to their type's maximum.
OwnedData stretched(const Tensor& integers, Index own_white);

/// A copy with the colours divided by alpha, where that is above 0.
OwnedData unpremultiplied(const Tensor& pixels);

/// The picture composited onto white, so that erased pixels do not show.
OwnedData flattened(const Tensor& pixels);

bool has_transparency(const Tensor& pixels);
bool has_colour(const Tensor& pixels);

/// A copy in floats, with the colours mapped from one range to the other, and alpha from 0 to 1.
/// `opaque` is the alpha that stands for 1; if it is not given, the picture's own alpha decides.
OwnedData rescale_picture(const Tensor& pixels, ValueRange from, ValueRange to,
                          std::optional<double> opaque = {});

}  // namespace weft::formats
