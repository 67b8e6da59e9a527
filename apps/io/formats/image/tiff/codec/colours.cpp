// Turns samples into grey or RGB, as the photometric interpretation says.
#include <algorithm>
#include <array>
#include <cmath>

#include "formats/image/tiff/codec/page.hpp"

namespace weft::formats::tiff {
namespace {

using Colour = std::array<double, 3>;
using Matrix = std::array<Colour, 3>;

/// From XYZ to linear sRGB, with white at D65, and at D50 as in Lab.
constexpr Matrix from_d65{{{3.2404542, -1.5371385, -0.4985314},
                           {-0.9692660, 1.8760108, 0.0415560},
                           {0.0556434, -0.2040259, 1.0572252}}};
constexpr Matrix from_d50{{{3.1338561, -1.6168667, -0.4906146},
                           {-0.9787684, 1.9161415, 0.0334540},
                           {0.0719453, -0.2289914, 1.4052427}}};

Colour times(const Matrix& matrix, const Colour& xyz) {
  Colour rgb{};
  for (int i = 0; i < 9; ++i) rgb[i / 3] += matrix[i / 3][i % 3] * xyz[i % 3];
  return rgb;
}

Colour srgb_of_lab(double lightness, double a, double b) {
  const auto cube = [](double t) { return t > 6 / 29.0 ? t * t * t : (t - 4 / 29.0) * 108 / 841; };
  const double y = (lightness + 16) / 116;
  Colour rgb = times(from_d50, {0.96422 * cube(y + a / 500), cube(y), 0.82521 * cube(y - b / 200)});
  for (double& light : rgb) {
    light = std::clamp(light, 0.0, 1.0);
    light = light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
  }
  return rgb;
}

/// A copy in which map(pixel) has changed each pixel.
template <class T, class Map>
OwnedData changed(const Tensor& samples, const Map& map) {
  OwnedData result;
  result.tensor = result.copy(samples);
  const std::span all(result.tensor.data<T>(), samples.size());
  for (std::size_t i = 0; i < all.size(); i += samples.shape(samples.ndim() - 1)) map(&all[i]);
  return result;
}

template <class T>
OwnedData rgb_of_lab(const Tensor& samples, bool is_signed) {
  constexpr double step = sizeof(T) == 1 ? 1 : 256;
  const auto chroma = [&](T sample) {
    return is_signed ? static_cast<std::make_signed_t<T>>(sample) / step : sample / step - 128;
  };
  const double lightest = is_signed ? white<T> : 255 * step;
  return changed<T>(samples, [&](T* pixel) {
    const Colour rgb = srgb_of_lab(pixel[0] * 100 / lightest, chroma(pixel[1]), chroma(pixel[2]));
    for (int c = 0; c < 3; ++c) pixel[c] = static_cast<T>(std::lround(rgb[c] * white<T>));
  });
}

/// A palette has 16 bits, but most stand for 8. Writers multiply those by 257, by 256 or by 1.
std::optional<int> eight_bit_step(const std::vector<std::uint16_t>& palette) {
  for (const int step : {1, 257, 256}) {
    if (std::ranges::all_of(palette, [&](int one) { return one % step == 0 && one / step < 256; }))
      return step;
  }
  return std::nullopt;
}

/// The index that marks missing pixels becomes transparent.
OwnedData looked_up(const Tensor& indices, const Layout& layout, std::optional<double> no_data) {
  const std::optional<int> step = eight_bit_step(layout.palette);
  std::vector<std::uint16_t> colours = layout.palette;
  for (std::uint16_t& colour : colours) colour /= step.value_or(1);
  const Index entries = std::ssize(layout.palette) / 3;
  OwnedData result;
  visit_pixel_type(indices, [&]<class From>(From) {
    const std::span all(indices.data<From>(), indices.size());
    const bool adds_alpha = layout.samples == 1 && no_data && std::ranges::count(all, *no_data) > 0;
    std::vector<Index> shape = indices.shape();
    shape.back() += adds_alpha ? 3 : 2;
    result.tensor =
        result.allocate(step ? dtype_of<std::uint8_t>() : dtype_of<std::uint16_t>(), shape);
    visit_pixel_type(result.tensor, [&]<class T>(T) {
      T* to = result.tensor.data<T>();
      for (std::size_t i = 0; i < all.size(); i += layout.samples) {
        for (Index c = 0; c < 3; ++c) *to++ = colours[c * entries + static_cast<Index>(all[i])];
        for (Index c = 1; c < layout.samples; ++c)
          *to++ = static_cast<T>(std::rint(all[i + c] * white<T> / (entries - 1)));
        if (adds_alpha) *to++ = static_cast<T>(all[i] == no_data ? 0 : white<T>);
      }
    });
  });
  return result;
}

/// RGB from a palette, Lab or LogLuv; nothing for other samples.
std::optional<OwnedData> converted_colours(const Image& image, const Layout& layout) {
  const Tensor& samples = image.tensor;
  const int kind = layout.photometric;
  if (!layout.palette.empty() && samples.dtype().code == WEFT_UINT)
    return looked_up(samples, layout, image.no_data);
  if (layout.samples < 3) return std::nullopt;
  if (kind == PHOTOMETRIC_LOGLUV && samples.holds<float>()) {
    return changed<float>(samples, [](float* xyz) {
      std::ranges::copy(times(from_d65, {xyz[0], xyz[1], xyz[2]}), xyz);
    });
  }
  if (kind < PHOTOMETRIC_CIELAB || kind > PHOTOMETRIC_ITULAB) return std::nullopt;
  if (kind == PHOTOMETRIC_ITULAB || (layout.bits != 8 && layout.bits != 16) ||
      samples.dtype().code != WEFT_UINT) {
    throw Error("its kind of Lab is not supported; save it as RGB, or as Lab of 8 or 16 bits");
  }
  return layout.bits == 8 ? rgb_of_lab<std::uint8_t>(samples, kind == PHOTOMETRIC_CIELAB)
                          : rgb_of_lab<std::uint16_t>(samples, kind == PHOTOMETRIC_CIELAB);
}

}  // namespace

OwnedData inverted(const Tensor& samples, double white) {
  OwnedData result;
  visit_pixel_type(samples, [&]<class T>(T) {
    result = changed<T>(samples, [&](T* pixel) { *pixel = static_cast<T>(white - *pixel); });
  });
  return result;
}

void interpret_samples(Image& image, const Layout& layout, Purpose purpose) {
  const weft_dtype dtype = layout.dtype();
  const bool is_float = dtype.code == WEFT_FLOAT;
  const bool has_white = is_float || is_pixel_integer(dtype);
  const Index white = has_white && !is_float ? (Index{1} << layout.bits) - 1 : 1;
  if (has_white && !is_float && layout.bits != dtype.bits) image.white = white;
  if (layout.photometric == PHOTOMETRIC_LOGL || layout.photometric == PHOTOMETRIC_LOGLUV)
    image.white = 1;

  const int last = layout.extra_samples.empty() ? 0 : layout.extra_samples.back();
  if (layout.samples > 1 && (last == EXTRASAMPLE_ASSOCALPHA || last == EXTRASAMPLE_UNASSALPHA)) {
    const bool can_divide = has_white && !image.white && last == EXTRASAMPLE_ASSOCALPHA;
    image.alpha = can_divide ? Alpha::premultiplied : Alpha::straight;
  }
  image.is_cmyk = layout.photometric == PHOTOMETRIC_SEPARATED && has_white && !image.white &&
                  layout.samples - std::ssize(layout.extra_samples) == 4;

  if (is_inverted(layout.photometric, dtype, purpose == Purpose::picture)) {
    image.replace_samples(inverted(image.tensor, static_cast<double>(white)));
    if (image.no_data) image.no_data = static_cast<double>(white) - *image.no_data;
  } else if (layout.photometric == PHOTOMETRIC_MINISWHITE && is_float) {
    image.attributes.emplace_back("white-is-zero", true);
  }
  if (purpose == Purpose::labels && !layout.palette.empty()) return;
  if (auto rgb = converted_colours(image, layout)) {
    image.replace_samples(std::move(*rgb));
    if (image.tensor.shape(image.tensor.ndim() - 1) > layout.samples + 2)
      image.alpha = Alpha::straight;
    if (!is_float) image.white.reset();
    image.no_data.reset();
  }
}

}  // namespace weft::formats::tiff
