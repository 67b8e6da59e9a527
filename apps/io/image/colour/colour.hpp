// Converts pictures between colour spaces, which ICC profiles describe. An empty profile is sRGB,
// and so is one that is broken or is for neither grey nor RGB.
#pragma once

#include "image/image.hpp"

namespace weft::formats {

/// The picture in the colour space of `target`, with the deeper of their two types and with that
/// profile as its attribute. Returns nothing if it is in that space already, or if either picture
/// is floats without a profile, whose space is unknown.
std::optional<OwnedData> in_colour_space_of(const Data& picture, const Data& target, int threads);

/// Replaces an image's inks with sRGB, by its profile if it has one. Further channels stay.
void convert_inks(Image& image, int threads);

/// A colour space as video formats name it, by the numbers of ITU-T H.273.
struct VideoColours {
  int primaries, transfer;
};

/// Empty for sRGB, and for what is taken as sRGB: unknown primaries, and the curves of cameras.
std::string profile_for(const VideoColours& colours);

/// The functions of the module that holds Little CMS. Their tensors are dense, have one type and
/// one size, and have the same further channels after the colours or the inks.
struct ColourCodec {
  bool (*differ)(const std::string& profile, const std::string& other);
  void (*convert)(const Tensor& rgb, const std::string& profile, const Tensor& result,
                  const std::string& result_profile, int threads);
  /// Takes integers. Returns false if the profile is not one for CMYK.
  bool (*convert_inks)(const Tensor& inks, const std::string& profile, const Tensor& srgb,
                       int threads);
  std::string (*profile_for)(const VideoColours& colours);
};

}  // namespace weft::formats
