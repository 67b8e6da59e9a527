// Converts pictures between colour spaces, which ICC profiles describe. An empty profile is sRGB,
// and so is one that is broken or is for neither grey nor RGB.
#pragma once

#include "image/image.hpp"

namespace weft::formats {

/// Whether both colour spaces are known, and their profiles are not the same bytes.
bool profiles_differ(const Data& picture, const Data& target);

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

using Chromaticities = std::array<double, 8>;  ///< x and y of red, green, blue and white.

inline constexpr Chromaticities srgb_chromaticities{0.64, 0.33, 0.3,    0.6,
                                                    0.15, 0.06, 0.3127, 0.329};

/// A colour space in which light is a power of the sample.
struct GammaColours {
  Chromaticities chromaticities = srgb_chromaticities;
  double gamma = 2.2;
};

inline constexpr GammaColours adobe_rgb{{0.64, 0.33, 0.21, 0.71, 0.15, 0.06, 0.3127, 0.329},
                                        563 / 256.0};

/// Empty for sRGB's chromaticities with a gamma near 2.2, which is how programs describe sRGB.
std::string profile_for(const GammaColours& colours);

/// Whether a profile describes pictures with that many channels, alpha included.
bool suits_channels(std::string_view profile, Index channels);

/// The profile itself if it suits, or else one with the same greys.
std::string profile_for_channels(const std::string& profile, Index channels);

/// The functions of the module that holds Little CMS. Their tensors are dense, have one type and
/// one size, and have the same further channels after the colours or the inks.
struct ColourCodec {
  bool (*differ)(const std::string& profile, const std::string& other);
  void (*convert)(const Tensor& rgb, const std::string& profile, const Tensor& result,
                  const std::string& result_profile, int threads);
  /// Takes integers. Returns false if the profile is not one for CMYK.
  bool (*convert_inks)(const Tensor& inks, const std::string& profile, const Tensor& srgb,
                       int threads);
  std::string (*video_profile)(const VideoColours& colours);
  std::string (*gamma_profile)(const GammaColours& colours);
  std::string (*with_same_greys)(const std::string& profile, bool is_rgb);
};

}  // namespace weft::formats
