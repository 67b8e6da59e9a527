// Converts colours and makes profiles with Little CMS.
#include <lcms2.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <mutex>

#include "image/colour/colour.hpp"
#include "samples/parallel.hpp"

namespace weft::formats {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Curve = std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)>;
using Conversion = std::shared_ptr<void>;

constexpr int curve_points = 1024;

Profile owned(cmsHPROFILE profile) { return {profile, cmsCloseProfile}; }

Profile parse(const std::string& bytes) {
  return owned(cmsOpenProfileFromMem(bytes.data(), static_cast<cmsUInt32Number>(bytes.size())));
}

/// Null if a profile lacks what is needed. Several threads may use it at once.
Conversion conversion(const Profile& from, cmsUInt32Number from_layout, const Profile& to,
                      cmsUInt32Number to_layout) {
  // Little CMS's shortcuts are exact enough only for 8 bits.
  const cmsUInt32Number flags = cmsFLAGS_NOCACHE | cmsFLAGS_COPY_ALPHA |
                                (T_BYTES(from_layout) == 1 ? 0 : cmsFLAGS_NOOPTIMIZE);
  cmsHTRANSFORM made = from && to ? cmsCreateTransform(from.get(), from_layout, to.get(), to_layout,
                                                       INTENT_PERCEPTUAL, flags)
                                  : nullptr;
  return made != nullptr ? Conversion(made, cmsDeleteTransform) : nullptr;
}

/// `light` maps samples from 0 to 1 to light from 0 to 1.
template <class Light>
Curve tabulated(const Light& light) {
  std::vector<float> table(curve_points);
  for (int i = 0; i < curve_points; ++i)
    table[i] = static_cast<float>(std::clamp(light(i / (curve_points - 1.0)), 0.0, 1.0));
  return {cmsBuildTabulatedToneCurveFloat(nullptr, curve_points, table.data()), cmsFreeToneCurve};
}

/// `to_light` converts doubles, of grey or of RGB, to XYZ.
Curve grey_curve(const Conversion& to_light) {
  return tabulated([&](double level) {
    const std::array grey{level, level, level};
    cmsCIEXYZ light{};
    cmsDoTransform(to_light.get(), grey.data(), &light, 1);
    return light.Y;
  });
}

Curve power(double gamma) { return {cmsBuildGamma(nullptr, gamma), cmsFreeToneCurve}; }

Profile rgb_profile(const Chromaticities& xy, const Curve& curve) {
  const cmsCIExyYTRIPLE primaries{{xy[0], xy[1], 1}, {xy[2], xy[3], 1}, {xy[4], xy[5], 1}};
  const cmsCIExyY white_point{xy[6], xy[7], 1};
  const std::array curves{curve.get(), curve.get(), curve.get()};
  return owned(cmsCreateRGBProfile(&white_point, &primaries, curves.data()));
}

/// A grey profile becomes one with its curve and sRGB's primaries, so that grey and colour pictures
/// convert alike and keep their channels.
Profile as_rgb(const std::string& bytes) {
  Profile own = parse(bytes);
  Profile srgb = owned(cmsCreate_sRGBProfile());
  if (conversion(own, TYPE_RGB_16, srgb, TYPE_RGB_16)) return own;
  const Conversion to_light =
      conversion(own, TYPE_GRAY_DBL, owned(cmsCreateXYZProfile()), TYPE_XYZ_DBL);
  if (!to_light) return srgb;
  return rgb_profile(srgb_chromaticities, grey_curve(to_light));
}

/// Whether any colour of a lattice changes by more than the many profiles of sRGB differ.
bool changes_colours(const Conversion& of_16_bits) {
  constexpr int tolerance = 2 * 257;
  constexpr std::array<std::uint16_t, 7> steps{0, 0x1000, 0x3000, 0x6000, 0x9000, 0xC000, 0xFFFF};
  for (std::size_t i = 0; of_16_bits && i < steps.size() * steps.size() * steps.size(); ++i) {
    const std::array colour{steps[i % steps.size()], steps[i / steps.size() % steps.size()],
                            steps[i / steps.size() / steps.size()]};
    std::array<std::uint16_t, 3> result{};
    cmsDoTransform(of_16_bits.get(), colour.data(), result.data(), 1);
    if (!std::ranges::equal(colour, result,
                            [](int a, int b) { return std::abs(a - b) <= tolerance; }))
      return true;
  }
  return false;
}

/// Null if it would change nothing. The files of a batch mostly need the same one, so the latest
/// are kept.
Conversion between(const std::string& from, const std::string& to, cmsUInt32Number layout) {
  constexpr std::size_t most_kept = 16;
  static std::mutex mutex;
  static std::map<std::tuple<cmsUInt32Number, std::string, std::string>, Conversion> kept;
  const std::scoped_lock lock(mutex);
  if (kept.size() > most_kept) kept.clear();
  const std::tuple key{layout, from, to};
  if (const auto found = kept.find(key); found != kept.end()) return found->second;
  const Profile first = as_rgb(from);
  const Profile second = as_rgb(to);
  const bool differs = changes_colours(conversion(first, TYPE_RGB_16, second, TYPE_RGB_16));
  return kept[key] = differs ? conversion(first, layout, second, layout) : nullptr;
}

cmsUInt32Number layout_of(const Tensor& pixels, cmsUInt32Number space) {
  const cmsUInt32Number colours = space == PT_CMYK ? 4 : 3;
  const auto others = static_cast<cmsUInt32Number>(pixels.shape(pixels.ndim() - 1) - colours);
  const cmsUInt32Number bytes = pixels.dtype().bits / 8 % 8;  // A double counts as 0.
  return FLOAT_SH(pixels.dtype().code == WEFT_FLOAT ? 1U : 0U) | COLORSPACE_SH(space) |
         EXTRA_SH(others) | CHANNELS_SH(colours) | BYTES_SH(bytes);
}

void apply_to(const Tensor& from, const Conversion& conversion, const Tensor& to, int threads) {
  constexpr Index piece = 1 << 16;
  const Index pixels = from.size() / from.shape(from.ndim() - 1);
  in_parallel(ceil_div(pixels, piece), threads, [&](Index number) {
    const auto start = [&](const Tensor& tensor) {
      return tensor.bytes() + number * piece * (tensor.size() / pixels) * (tensor.dtype().bits / 8);
    };
    cmsDoTransform(conversion.get(), start(from), start(to),
                   static_cast<cmsUInt32Number>(std::min(piece, pixels - number * piece)));
  });
}

bool differ(const std::string& profile, const std::string& other) {
  return between(profile, other, TYPE_RGB_16) != nullptr;
}

void convert_rgb(const Tensor& rgb, const std::string& profile, const Tensor& result,
                 const std::string& result_profile, int threads) {
  const Conversion found = between(profile, result_profile, layout_of(rgb, PT_RGB));
  if (!found) throw InputError("the pictures' colour profiles cannot be converted; remove one");
  apply_to(rgb, found, result, threads);
  if (rgb.dtype().code != WEFT_FLOAT) return;
  visit_pixel_type(rgb, [&]<class T>(T) {  // A curve would turn NaN into a number.
    std::transform(rgb.data<T>(), rgb.data<T>() + rgb.size(), result.data<T>(), result.data<T>(),
                   [](T own, T converted) { return std::isfinite(own) ? converted : own; });
  });
}

bool convert_cmyk(const Tensor& inks, const std::string& profile, const Tensor& srgb, int threads) {
  const Conversion found = conversion(parse(profile), layout_of(inks, PT_CMYK),
                                      owned(cmsCreate_sRGBProfile()), layout_of(srgb, PT_RGB));
  if (found) apply_to(inks, found, srgb, threads);
  return found != nullptr;
}

Chromaticities video_chromaticities(int primaries) {
  switch (primaries) {
    case 4:
      return {0.67, 0.33, 0.21, 0.71, 0.14, 0.08, 0.31, 0.316};  // NTSC
    case 5:
      return {0.64, 0.33, 0.29, 0.6, 0.15, 0.06, 0.3127, 0.329};  // PAL
    case 6:
    case 7:
      return {0.63, 0.34, 0.31, 0.595, 0.155, 0.07, 0.3127, 0.329};  // SMPTE C
    case 9:
      return {0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329};  // BT.2020
    case 11:
      return {0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.314, 0.351};  // DCI P3
    case 12:
      return {0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329};  // Display P3
    case 22:
      return {0.63, 0.34, 0.295, 0.605, 0.155, 0.077, 0.3127, 0.329};  // EBU 3213
    default:
      return srgb_chromaticities;
  }
}

/// Like browsers, it takes the curves of cameras for sRGB's. A profile has nothing brighter than
/// white, so those of HDR are cut off at the white of ITU-R BT.2408.
Curve video_curve(int transfer) {
  constexpr std::array srgb{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045};
  switch (transfer) {
    case 4:
      return power(2.2);
    case 5:
      return power(2.8);
    case 8:
      return power(1);
    case 17:
      return power(2.6);
    case 16:
      return tabulated([](double pq) {
        const double root = std::pow(pq, 1 / 78.84375);
        const double ratio = std::max(root - 0.8359375, 0.0) / (18.8515625 - 18.6875 * root);
        return std::pow(ratio, 16384 / 2610.0) * 10000 / 203;
      });
    case 18:
      return tabulated([](double hlg) {
        const double scene = hlg <= 0.5
                                 ? hlg * hlg / 3
                                 : (std::exp((hlg - 0.55991073) / 0.17883277) + 0.28466892) / 12;
        return std::pow(scene, 1.2) * 1000 / 203;
      });
    default:
      return {cmsBuildParametricToneCurve(nullptr, 4, srgb.data()), cmsFreeToneCurve};
  }
}

std::string bytes_of(const Profile& profile) {
  cmsUInt32Number size = 0;
  if (!profile || cmsSaveProfileToMem(profile.get(), nullptr, &size) == 0) return "";
  std::string bytes(size, '\0');
  cmsSaveProfileToMem(profile.get(), bytes.data(), &size);
  // The header's date is fixed, so that the same input always gives the same output.
  constexpr std::string_view start_of_2000("\x07\xD0\0\1\0\1\0\0\0\0\0\0", 12);
  return bytes.replace(offsetof(cmsICCHeader, date), start_of_2000.size(), start_of_2000);
}

std::string video_profile(const VideoColours& colours) {
  return bytes_of(
      rgb_profile(video_chromaticities(colours.primaries), video_curve(colours.transfer)));
}

std::string gamma_profile(const GammaColours& colours) {
  return bytes_of(rgb_profile(colours.chromaticities, power(colours.gamma)));
}

std::string with_same_greys(const std::string& profile, bool is_rgb) {
  const Profile rgb = as_rgb(profile);
  if (is_rgb) return bytes_of(rgb);
  const Conversion to_light =
      conversion(rgb, TYPE_RGB_DBL, owned(cmsCreateXYZProfile()), TYPE_XYZ_DBL);
  if (!to_light) return "";
  return bytes_of(owned(cmsCreateGrayProfile(cmsD50_xyY(), grey_curve(to_light).get())));
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::ColourCodec weft_codec_lcms2{
    weft::formats::differ,        weft::formats::convert_rgb,   weft::formats::convert_cmyk,
    weft::formats::video_profile, weft::formats::gamma_profile, weft::formats::with_same_greys};
