// Makes a mask from the numbers in a label image.
#pragma once

#include <span>

#include "samples/array.hpp"

namespace weft::formats {

/// A view without the leading axes of length 1 that networks give their masks, as in 1 x 480 x 640.
Tensor without_batch_axes(Tensor mask);

/// A uint8 mask that is white where the image has one of the labels and is not transparent. Throws
/// InputError if the image is in colour, or lacks one of the labels.
OwnedData select_labels(const Data& image, std::span<const Index> labels);

}  // namespace weft::formats
