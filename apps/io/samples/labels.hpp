// Makes a mask from the numbers in a label image.
#pragma once

#include <span>

#include "samples/array.hpp"

namespace weft::formats {

/// A uint8 mask that is white where the image has one of the labels and is not transparent. Throws
/// InputError if the image is in colour, or lacks one of the labels.
OwnedData select_labels(const Data& image, std::span<const Index> labels);

}  // namespace weft::formats
