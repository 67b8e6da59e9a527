#include "image/encode.hpp"

#include <algorithm>
#include <limits>

#include "image/image_array.hpp"
#include "image/metadata.hpp"
#include "image/pixels.hpp"
#include "samples/samples.hpp"

namespace weft::formats {
namespace {

/// Throws InputError unless the user accepts the loss.
void accept_loss(const FileOptions& options, std::string_view what, std::string_view formats,
                 std::string_view action) {
  if (options.is_lossy) return;
  throw InputError(
      concat("the format cannot hold ", what, "; use ", formats, ", or give --lossy to ", action));
}

/// Whether float32 still has a thousand levels between the least value and the greatest.
bool float32_shows(const Tensor& pixels) {
  const auto [low, high] = extremes_of(pixels);
  const double largest = std::max(-low, high);
  return largest <= std::numeric_limits<float>::max() &&
         (low == high || high - low > 1000 * std::numeric_limits<float>::epsilon() * largest);
}

OwnedData floats_to_integers(const Tensor& pixels, weft_dtype dtype, const FileOptions& options) {
  const OwnedData scaled =
      options.range ? rescale_picture(pixels, *options.range, {0, 1}) : view_of({pixels});
  Quantized rounded = quantize(scaled.tensor, {0, 1}, dtype, dtype.bits, options.threads);
  rounded.require_fit(Overshoot::clipped, options);
  constexpr double black = 0.01;
  if (options.range) return std::move(rounded.samples);
  if (const auto [low, high] = extremes_of(pixels); high < black && low < high) {
    throw InputError(
        concat("its values run from ", low, " to ", high, ", which is all black if ",
               "white is 1; use .tif or .npy, or give the --range LOW,HIGH to scale to"));
  }
  return std::move(rounded.samples);
}

/// The type in which the format stores these pixels.
weft_dtype stored_type(const ImageFormat& format, const Tensor& pixels,
                       const FileOptions& options) {
  const int own_bits = pixels.dtype().bits;
  const int bits = std::clamp(own_bits, format.least_bits, format.most_bits);
  if (own_bits == 64 && bits == 32 && !float32_shows(pixels)) {
    accept_loss(options, "such small differences between such large numbers", ".npy or .fits",
                "round them");
  }
  if (bits < own_bits)
    options.note(concat("has ", bits, " bits a sample, rounded from ", own_bits));
  return {static_cast<std::uint8_t>(bits > 16 ? WEFT_FLOAT : WEFT_UINT),
          static_cast<std::uint8_t>(bits), 1};
}

/// The fewest channels that keep the picture's colour and alpha, or else the format's most.
Index stored_channels(const ImageFormat& format, const Data& picture, const FileOptions& options) {
  Index own = picture.tensor.shape(2);
  if (find_item<bool>(picture.attributes, "was-grey") != nullptr && own >= 3 &&
      !has_colour(picture.tensor)) {
    own -= 2;
  }
  const auto found = std::ranges::find_if(
      format.channels, [&](Index channels) { return channels >= own && channels % 2 == own % 2; });
  if (found != format.channels.end()) return *found;
  if (has_colour(picture.tensor)) accept_loss(options, "colour", ".ppm", "make it grey");
  return format.channels.back();
}

/// `white` is that of integers that keep their own numbers.
std::string encode_pixels(const ImageFormat& format, const WriteRequest& request, OwnedData picture,
                          const FileOptions& options, std::optional<Index> white = {}) {
  const weft_dtype dtype = stored_type(format, picture.tensor, options);
  if (picture.tensor.dtype().code == WEFT_FLOAT && dtype.code != WEFT_FLOAT) {
    picture = floats_to_integers(picture.tensor, dtype, options);
  }
  if (picture.tensor.shape(2) % 2 == 0 && format.channels.back() < 4) {
    if (has_transparency(picture.tensor)) {
      accept_loss(options, "the picture's transparency", ".png or .tif", "put it on white");
    }
    picture = flattened(picture.tensor);
  }
  picture.attributes = request.data.attributes;
  const Index channels = stored_channels(format, picture, options);

  Image image{converted_pixels(picture.tensor, dtype, channels, options.threads)};
  image.attributes = std::move(picture.attributes);
  image.metadata = metadata_for(image.tensor, image.attributes);
  image.alpha = channels % 2 == 0 ? Alpha::straight : Alpha::none;
  image.white = white;
  if (!format.holds_profile && !image.metadata.profile.empty())
    options.note("has no colour profile, since its format cannot hold one");
  return format.codec().encode(image, request.extension, options);
}

/// Overshoot is clipped to the array's own white, so that the file can have the same one.
OwnedData with_own_white(const Data& integers, Index white, const FileOptions& options) {
  OwnedData samples = to_pixels(integers, nullptr, 16, options);
  visit_pixel_type(samples.tensor, [&]<class T>(T) {
    for (T& sample : std::span(samples.tensor.data<T>(), samples.tensor.size())) {
      sample = static_cast<T>(std::min<double>(sample, white));
    }
  });
  return samples;
}

}  // namespace

std::string encode_picture(const ImageFormat& format, const WriteRequest& request) {
  const Tensor& pixels = request.data.tensor;
  if (pixels.ndim() > 2) require_image_shape(pixels);
  return encode_pixels(format, request, view_of({pixels}), request.options);
}

std::string encode_array(const ImageFormat& format, const WriteRequest& request) {
  require_image_shape(request.data.tensor);
  FileOptions options = request.options;
  const OwnedData data = with_black_zero(without_other_bands(view_of(request.data), options),
                                         options.range.value_or(ValueRange{0, 1}));
  const weft_dtype meant = meant_type(data);
  if (meant.code == WEFT_FLOAT) return encode_pixels(format, request, data, options);
  if (const auto range = std::exchange(options.range, ValueRange{0, 1})) {
    const double opaque = range_of(meant, meant.bits).high;
    return encode_pixels(format, request, rescale_picture(data.tensor, *range, {0, 1}, opaque),
                         options);
  }
  options.range.reset();
  if (const auto floats = format.least_bits > 16 ? floats_for_holes(data) : std::nullopt)
    return encode_pixels(format, request, *floats, options);
  const Index* white = own_white(data);
  if (white != nullptr && format.holds_white)
    return encode_pixels(format, request, with_own_white(data, *white, options), options, *white);
  return encode_pixels(format, request, to_pixels(data, white, format.most_bits, options), options);
}

}  // namespace weft::formats
