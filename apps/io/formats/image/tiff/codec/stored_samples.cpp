#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/image/tiff/codec/bits.hpp"
#include "formats/image/tiff/codec/codec.hpp"
#include "image/image_array.hpp"
#include "samples/samples.hpp"

namespace weft::formats::tiff {
namespace {

bool has_alpha(const Data& data) {
  return ends_with_alpha(data.attributes, data.tensor.shape().back());
}

/// Puts `no_data` in place of each NaN, and moves every other sample at least `margin` from it, so
/// that none is rounded or clipped to it. Alpha may have any value.
void fill_holes(const Tensor& floats, bool has_alpha, double no_data, double margin,
                ValueRange held) {
  const double below = no_data - margin;
  const double above = no_data + margin;
  visit_pixel_type(floats, [&]<class T>(T) {
    const Index samples = floats.shape().back();
    Index channel = 0;
    for (T& sample : std::span(floats.data<T>(), floats.size())) {
      channel = channel == samples ? 1 : channel + 1;
      if (has_alpha && channel == samples) continue;
      double value = sample;
      if (std::isnan(value)) {
        value = no_data;
      } else if (std::isfinite(value) && std::isfinite(no_data)) {
        const bool is_above = below < held.low || (value >= no_data && above <= held.high);
        value = is_above ? std::max(value, above) : std::min(value, below);
      }
      sample = static_cast<T>(value);
    }
  });
}

/// No double is the greatest 64-bit integer, so rounding stops short of that nodata value.
void complete_greatest(const Tensor& integers) {
  visit_type(integers, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
      constexpr T greatest = std::numeric_limits<T>::max();
      std::ranges::replace_if(
          std::span(integers.data<T>(), integers.size()),
          [](T sample) { return sample > greatest - 4096; }, greatest);
    }
  });
}

/// The nodata value on the scale on which 0 is black.
std::optional<double> shown_no_data(const Origin& origin, weft_dtype dtype, int bits) {
  const auto no_data = no_data_in(origin.tags, dtype, bits);
  if (!no_data || !is_inverted(origin.photometric, dtype, false)) return no_data;
  return range_of(dtype, bits).high - *no_data;
}

/// The depth of the input, if the data still has its type. An edited picture needs its greys.
int integer_bits(weft_dtype meant, const Origin& origin, bool is_picture) {
  const bool is_kept = origin.type == name_of(meant) && origin.bits > (is_picture ? 8 : 0) &&
                       origin.bits < meant.bits && meant.bits <= 32;
  return is_kept ? static_cast<int>(origin.bits) : meant.bits;
}

std::optional<StoredSamples> as_integers(const Data& data, const Origin& origin, bool is_picture,
                                         int threads) {
  const weft_dtype meant = meant_type(data);
  const Index* white = own_white(data);
  const bool fills_type = white != nullptr && *white == (Index{1} << meant.bits) - 1;
  const int bits = integer_bits(meant, origin, is_picture || fills_type);
  const ValueRange held = range_of(meant, bits);
  ValueRange scale = held;
  if (is_picture) {
    scale = data.tensor.dtype().code == WEFT_FLOAT ? ValueRange{0, 1} : range_of(meant, meant.bits);
  } else if (white != nullptr) {
    scale.high = static_cast<double>(*white);
  }

  OwnedData values = view_of({data.tensor});
  const auto no_data = shown_no_data(origin, meant, bits);
  if (no_data && *no_data >= held.low && *no_data <= held.high) {
    values = rescaled(data.tensor, std::exchange(scale, held), held);
    if (bits > 24 && values.tensor.holds<float>()) return std::nullopt;
    fill_holes(values.tensor, has_alpha(data), *no_data,
               std::max(1.0, std::abs(*no_data) * 0x1p-50), held);
  } else if (origin.has_mask && data.tensor.dtype().code == WEFT_FLOAT) {
    values = rescaled(data.tensor, {}, {});
    fill_holes(values.tensor, has_alpha(data), 0, 0, held);
  }
  if (values.tensor.holds(meant) && scale == held && bits == meant.bits)
    return StoredSamples{std::move(values), bits};
  Quantized rounded = quantize(values.tensor, scale, meant, bits, threads);
  const bool may_clip = meant.bits <= 16 || origin.type == name_of(meant);
  if (!rounded.fits(may_clip ? Overshoot::clipped : Overshoot::refused)) return std::nullopt;
  if (bits == 64 && no_data == held.high) complete_greatest(rounded.samples.tensor);
  return StoredSamples{std::move(rounded.samples), bits};
}

StoredSamples as_floats(const Data& data, const Origin& origin) {
  const Tensor& tensor = data.tensor;
  const bool is_float = tensor.dtype().code == WEFT_FLOAT;
  StoredSamples floats{is_float ? view_of({tensor}) : rescaled(tensor, {}, {})};
  const weft_dtype dtype = floats.tensor.dtype();
  floats.bits = dtype.bits;
  if (origin.type == "float32" && origin.bits == 16 && dtype.bits == 32) {
    const auto [low, high] = extremes_of(tensor);
    if (std::max(-low, high) <= greatest_half) floats.bits = 16;
  }
  if (const auto no_data = shown_no_data(origin, dtype, floats.bits)) {
    if (is_float) floats = {rescaled(tensor, {}, {}), floats.bits};
    // GDAL takes a float within a few of its last places for the nodata value.
    const bool is_half = floats.bits == 16;
    const double margin =
        std::max(std::abs(*no_data) * (is_half ? 0x1p-10 : 0x1p-20), is_half ? 0x1p-24 : 0x1p-126);
    const double greatest = is_half             ? greatest_half
                            : floats.bits == 32 ? std::numeric_limits<float>::max()
                                                : std::numeric_limits<double>::max();
    fill_holes(floats.tensor, has_alpha(data), *no_data, margin, {-greatest, greatest});
  }
  return floats;
}

}  // namespace

OwnedData validity_of(const Tensor& page) {
  OwnedData mask;
  mask.tensor = mask.allocate(dtype_of<std::uint8_t>(), {page.shape(0), page.shape(1), 1});
  auto* const is_valid = mask.tensor.data<std::uint8_t>();
  std::fill_n(is_valid, mask.tensor.size(), 1);
  Index at = 0;
  stream_values(page, [&](auto values) {
    for (const double value : values) {
      if (std::isnan(value)) is_valid[at / page.shape(2)] = 0;
      ++at;
    }
  });
  return mask;
}

StoredSamples stored_samples(const Data& data, const Origin& origin, bool is_picture, int threads) {
  std::optional<StoredSamples> integers;
  if (meant_type(data).code != WEFT_FLOAT)
    integers = as_integers(data, origin, is_picture, threads);
  StoredSamples samples = integers ? std::move(*integers) : as_floats(data, origin);

  const weft_dtype dtype = samples.tensor.dtype();
  // A picture of floats was inverted when it was read, and stays so.
  if (is_inverted(origin.photometric, dtype, false))
    return {inverted(samples.tensor, range_of(dtype, samples.bits).high), samples.bits, true,
            has_alpha(data)};
  samples.has_alpha = has_alpha(data);
  samples.is_white_zero =
      dtype.code == WEFT_FLOAT
          ? find_item<bool>(data.attributes, "white-is-zero") != nullptr
          : origin.photometric == PHOTOMETRIC_MINISWHITE && origin.type == name_of(dtype);
  return samples;
}

}  // namespace weft::formats::tiff
