#include "image/colour/colour.hpp"

#include <algorithm>
#include <cmath>

#include "files/text.hpp"
#include "formats/codec_module.hpp"
#include "image/pixels.hpp"

namespace weft::formats {
namespace {

const CodecModule colour_module("Colour-managed", "lcms2", "liblcms2-dev");

/// In hexadecimal digits, as the attribute holds it. Nothing if the colour space is unknown.
std::optional<std::string_view> profile_of(const Data& picture) {
  if (const auto* own = find_item<std::string>(picture.attributes, "icc-profile")) return *own;
  if (picture.tensor.dtype().code == WEFT_FLOAT) return std::nullopt;
  return "";
}

/// For inks without a profile: each takes away its share of the light.
void subtract_inks(const Tensor& inks, const Tensor& rgb) {
  const Index channels = inks.shape(inks.ndim() - 1);
  visit_pixel_type(inks, [&]<class T>(T) {
    T* to = rgb.data<T>();
    for (const T* pixel = inks.data<T>(); pixel != inks.data<T>() + inks.size();
         pixel += channels) {
      for (int c = 0; c < 3; ++c) {
        const double light = (white<T> - pixel[c]) * (1 - pixel[3] / white<T>);
        *to++ = static_cast<T>(std::is_integral_v<T> ? light + 0.5 : light);
      }
      to = std::copy(pixel + 4, pixel + channels, to);
    }
  });
}

}  // namespace

bool profiles_differ(const Data& picture, const Data& target) {
  const auto own = profile_of(picture);
  const auto wanted = profile_of(target);
  return own && wanted && *own != *wanted;
}

std::optional<OwnedData> in_colour_space_of(const Data& picture, const Data& target, int threads) {
  const Tensor& pixels = picture.tensor;
  const Index channels = pixels.shape(2);
  if (!profiles_differ(picture, target) || pixels.ndim() > 3 || channels > 4) return std::nullopt;
  const auto& codec = colour_module.load<ColourCodec>();
  const std::string_view wanted = profile_of(target).value_or("");
  const std::string from = from_hex(profile_of(picture).value_or(""));
  const std::string to = from_hex(wanted);
  if (!codec.differ(from, to)) return std::nullopt;

  const weft_dtype dtype =
      std::ranges::max(pixels.dtype(), target.tensor.dtype(), {}, &weft_dtype::bits);
  const OwnedData rgb =
      converted_pixels(pixels, dtype, channels < 3 ? channels + 2 : channels, threads);
  OwnedData result;
  result.tensor = result.allocate(dtype, rgb.tensor.shape());
  codec.convert(rgb.tensor, from, result.tensor, to, threads);
  if (channels < 3) result = converted_pixels(result.tensor, dtype, channels, threads);
  result.attributes = picture.attributes;
  std::erase_if(result.attributes, [](const auto& item) { return item.first == "icc-profile"; });
  if (!to.empty()) result.attributes.emplace_back("icc-profile", std::string(wanted));
  return result;
}

void convert_inks(Image& image, int threads) {
  const Tensor inks = image.tensor;
  std::vector<Index> shape = inks.shape();
  --shape.back();
  image.tensor = image.allocate(inks.dtype(), shape);
  const std::string profile = std::exchange(image.metadata.profile, {});
  const bool suits_profile = (inks.holds<std::uint8_t>() || inks.holds<std::uint16_t>()) &&
                             shape.back() <= 4 && !image.white && !profile.empty();
  if (!suits_profile ||
      !colour_module.load<ColourCodec>().convert_inks(inks, profile, image.tensor, threads)) {
    subtract_inks(inks, image.tensor);
  }
}

std::string profile_for(const VideoColours& colours) {
  constexpr std::array other_primaries{4, 5, 6, 7, 9, 11, 12, 22};
  constexpr std::array other_curves{4, 5, 8, 16, 17, 18};
  if (std::ranges::count(other_primaries, colours.primaries) == 0 &&
      std::ranges::count(other_curves, colours.transfer) == 0) {
    return "";
  }
  return colour_module.load<ColourCodec>().video_profile(colours);
}

std::string profile_for(const GammaColours& colours) {
  const auto is_near = [](double a, double b) { return std::abs(a - b) < 0.005; };
  if (std::abs(colours.gamma - 2.2) < 0.11 &&
      std::ranges::equal(colours.chromaticities, srgb_chromaticities, is_near)) {
    return "";
  }
  return colour_module.load<ColourCodec>().gamma_profile(colours);
}

bool suits_channels(std::string_view profile, Index channels) {
  constexpr std::size_t colour_space = 16;  // Its place in the header.
  return profile.size() > colour_space &&
         profile.substr(colour_space).starts_with(channels >= 3 ? "RGB " : "GRAY");
}

std::string profile_for_channels(const std::string& profile, Index channels) {
  if (profile.empty() || suits_channels(profile, channels)) return profile;
  const auto& codec = colour_module.load<ColourCodec>();
  return codec.differ(profile, "") ? codec.with_same_greys(profile, channels >= 3) : "";
}

}  // namespace weft::formats
