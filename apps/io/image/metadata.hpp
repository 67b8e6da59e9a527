// A photo's metadata passes through an operation as the attributes `icc-profile`, `exif`, `xmp` and
// `dpi`.
#pragma once

#include "image/image.hpp"

namespace weft::formats {

void add_metadata(Options& attributes, const Metadata& metadata);

/// The metadata for a picture of these pixels. The EXIF data then gives their size, says that they
/// are upright, and has no thumbnail, which would show the picture as it was before an edit.
Metadata metadata_for(const Tensor& pixels, const Options& attributes);

/// From 1 to 8; 1 if the EXIF data does not say.
int orientation_in(std::string_view exif);

/// Fills in the resolution and the profile that only the EXIF data gives.
void complete_from_exif(Metadata& metadata);

/// The functions of the module that holds libexif.
struct ExifCodec {
  int (*orientation)(std::string_view exif);
  std::optional<std::array<double, 2>> (*resolution)(std::string_view exif);
  bool (*names_adobe_rgb)(std::string_view exif);
  std::string (*updated)(std::string exif, Index rows, Index columns);
};

}  // namespace weft::formats
