// The functions of the cfitsio module.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

/// `FileOptions::hdu` is a number from 0, a name, or empty for the file's only science image.
struct FitsCodec {
  /// The attribute `fits-header` gets the image's cards, one on each line. `fits-primary` gets
  /// those of the primary HDU, if that has no image or the image inherits from it.
  OwnedData (*read)(std::string_view content, const FileOptions& options);

  /// Writes the image, with those of its cards that are still true. With `fits-primary`, the image
  /// is an extension after an HDU that has those cards and no data.
  void (*write)(const Data& data, const Sink& sink);

  /// The file `original` with `image` in place of the one that was read. The other HDUs keep every
  /// byte.
  Source (*rewrite)(std::string_view original, const FileOptions& read_with, const Tensor& image);
};

}  // namespace weft::formats
