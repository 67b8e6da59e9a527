// Pictures as arrays, in which integers keep their own scale. Two attributes say what that scale is
// where the type does not: `white` is the value of white, and `integers` the type that floats stand
// for. Floats with the attribute `white-is-zero` are the negative of their picture.
#pragma once

#include <weft/description.hpp>

#include "samples/device_samples.hpp"

namespace weft::formats {

/// Throws InputError unless the tensor is rows x columns, with up to 4 channels.
void require_image_shape(const Tensor& tensor);

/// `image` is dense, with its channels on the last axis. That axis is removed if it has one
/// channel, and is otherwise named by the attribute `channel-axis`.
OwnedData array_from(OwnedData image, bool has_alpha);

/// The attribute `white` of 8 or 16-bit integers, or null.
const Index* own_white(const Data& data);

/// Rounds to the integers' original type if a picture can have it, or else to the narrowest type
/// that holds the largest value. If `white` is given, it becomes the type's greatest value.
OwnedData to_pixels(const Data& integers, const Index* white, int most_bits,
                    const FileOptions& options);

/// Floats in which white is 1, for integers that have missing samples; or else nothing.
std::optional<OwnedData> floats_for_holes(const Data& integers);

/// The picture that floats show, if white is zero in them; or else a view. `range` is their scale.
OwnedData with_black_zero(OwnedData floats, ValueRange range);

/// Leaves out a second or fourth channel that is not alpha. Throws InputError unless the user
/// accepts that.
OwnedData without_other_bands(OwnedData array, const FileOptions& options);

/// Whether both kinds are arrays, images or masks.
bool is_convertible(PortKind from, PortKind to);

/// Converts data to another kind of port, as if it had gone through a lossless image file.
OwnedData converted(const OwnedData& data, PortKind from, PortKind to, const FileOptions& options);

/// As converted(), for data on a device. Returns nothing if only the host can convert or refuse the
/// data. docs/cli.md lists those cases, under "Pipelines on a GPU".
std::optional<OwnedData> converted_on_device(const OwnedData& data, PortKind from, PortKind to,
                                             const FileOptions& options,
                                             const DeviceSamples& device);

}  // namespace weft::formats
