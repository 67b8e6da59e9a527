#include "formats/image/image_file.hpp"

#include <weft/system.hpp>

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <mutex>
#include <string_view>
#include <system_error>
#include <vector>

#include "files/text.hpp"
#include "formats/codec_module.hpp"
#include "formats/image/container/jpeg.hpp"
#include "samples/samples.hpp"

namespace weft::formats {
namespace {

namespace fs = std::filesystem;

const CodecModule image_module("image", "opencv");

class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("weft", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] std::string path() const { return concat("/proc/self/fd/", descriptor_); }

 private:
  int descriptor_;
};

/// Captures what the codec libraries print to stderr, so that an error stays one line.
class StderrCapture {
 public:
  StderrCapture() : saved_(dup(STDERR_FILENO)) { dup2(sink_.descriptor(), STDERR_FILENO); }
  StderrCapture(const StderrCapture&) = delete;
  StderrCapture& operator=(const StderrCapture&) = delete;
  ~StderrCapture() {
    dup2(saved_, STDERR_FILENO);
    close(saved_);
  }

  [[nodiscard]] std::string text() const { return read_file(sink_.path()); }

 private:
  static inline std::mutex mutex_;  // The process has one stderr, so threads take turns.

  std::scoped_lock<std::mutex> lock_{mutex_};
  MemoryFile sink_;
  int saved_;
};

void stretch(const Tensor& pixels, int old_white) {
  visit_pixel_type(pixels, [&]<class T>(T) {
    T* samples = pixels.data<T>();
    std::transform(samples, samples + pixels.size(), samples, [&](T sample) {
      return static_cast<T>(std::min(std::round(sample * white<T> / old_white), white<T>));
    });
  });
}

void unpremultiply(const Tensor& rgba) {
  visit_pixel_type(rgba, [&]<class T>(T) {
    for (T* pixel = rgba.data<T>(); pixel != rgba.data<T>() + rgba.size(); pixel += 4) {
      for (int c = 0; c < 3 && pixel[3] > 0; ++c) {
        const double straight = pixel[c] * white<T> / pixel[3];
        pixel[c] =
            static_cast<T>(std::is_integral_v<T> ? std::min(straight + 0.5, white<T>) : straight);
      }
    }
  });
}

/// Returns what the codec libraries complained of.
std::string decode(const ImageCodec& codecs, std::string_view content, Decoding decoding,
                   int orientation, Image& image) {
  // From a buffer, OpenCV fails on some tiled TIFFs, and copies other formats to /tmp.
  const MemoryFile file;
  if (!(std::ofstream(file.path(), std::ios::binary) << content).flush()) {
    throw Error("there is no room to hold it in memory");
  }
  const StderrCapture capture;
  image = codecs.decode(file.path(), decoding, orientation);
  return capture.text();
}

/// Throws Error unless the file has one page, or the user has picked one that can be read.
void require_page(const Container& container, Signature signature, std::optional<Index> page) {
  const Index readable = container.readable_pages;
  if (container.pages <= 1 || (page && *page <= readable)) return;
  const std::string choice = readable > 1    ? concat("give --page 1 to ", readable, ", or ")
                             : readable == 1 ? "give --page 1 for the first, or "
                                             : "";
  throw Error(concat("it has ", container.pages,
                     signature == Signature::tiff ? " pages" : " frames", ", and a run takes one; ",
                     choice, "save them all as .npy"));
}

/// Throws InputError unless the user accepts the loss.
void accept_loss(const FileOptions& options, std::string_view what, std::string_view formats,
                 std::string_view action) {
  if (options.is_lossy) return;
  throw InputError(
      concat("the format cannot hold ", what, "; use ", formats, ", or give --lossy to ", action));
}

/// Calls `visit` with the samples of each pixel.
template <class Visit>
void for_each_pixel(const Tensor& pixels, const Visit& visit) {
  const std::size_t channels = pixels.shape(2);
  stream_values(pixels, [&](std::span<const double> values) {
    for (; !values.empty(); values = values.subspan(channels)) visit(values.first(channels));
  });
}

bool has_transparency(const Tensor& integers) {
  const double opaque = range_of(integers.dtype(), integers.dtype().bits).high;
  return extremes_of(integers.slice(2, integers.shape(2) - 1, 1)).low < opaque;
}

bool has_colour(const Tensor& rgb) {
  bool is_found = false;
  for_each_pixel(rgb,
                 [&](auto pixel) { is_found |= pixel[0] != pixel[1] || pixel[0] != pixel[2]; });
  return is_found;
}

/// Whether float32 still has a thousand levels between the least value and the greatest.
bool float32_shows(const Tensor& pixels) {
  const auto [low, high] = extremes_of(pixels);
  const double largest = std::max(-low, high);
  return largest <= std::numeric_limits<float>::max() &&
         (low == high || high - low > 1000 * std::numeric_limits<float>::epsilon() * largest);
}

/// Composites the picture onto white, so that erased pixels do not show.
OwnedData flatten(const Tensor& pixels) {
  const Index colours = pixels.shape(2) - 1;
  OwnedData flat;
  flat.tensor = flat.allocate(pixels.dtype(), {pixels.shape(0), pixels.shape(1), colours});
  visit_pixel_type(pixels, [&]<class T>(T) {
    T* next = flat.tensor.data<T>();
    for_each_pixel(pixels, [&](std::span<const double> pixel) {
      const double opacity = pixel.back() / white<T>;
      for (const double colour : pixel.first(colours)) {
        *next++ = static_cast<T>(std::rint(opacity * colour + (1 - opacity) * white<T>));
      }
    });
  });
  return flat;
}

OwnedData floats_to_integers(const Tensor& pixels, int bits, const FileOptions& options) {
  const OwnedData scaled =
      options.range ? rescale_picture(pixels, *options.range, {0, 1}) : view_of({pixels});
  Quantized rounded =
      quantize(scaled.tensor, {0, 1}, {WEFT_UINT, static_cast<std::uint8_t>(bits), 1}, bits);
  rounded.require_fit(Overshoot::clipped, options);
  constexpr double black = 0.01;
  if (const auto [low, high] = rounded.extremes; high < black && low < high && !options.range) {
    throw InputError(
        concat("its values run from ", low, " to ", high, ", which is all black if ",
               "white is 1; use .tif or .npy, or give the --range LOW,HIGH to scale to"));
  }
  return std::move(rounded.samples);
}

}  // namespace

const ImageCodec& image_codec() {
  // Some builds of OpenCV read and write OpenEXR only if this variable is set.
  [[maybe_unused]] static const int once = setenv("OPENCV_IO_ENABLE_OPENEXR", "1", 0);
  return image_module.load<ImageCodec>();
}

const ImageFormat* find_image_format(std::string_view extension) {
  const auto* found = std::ranges::find(image_formats, extension, &ImageFormat::extension);
  return found != image_formats.end() ? found : nullptr;
}

const ImageFormat& image_format_for(const fs::path& path) {
  if (const ImageFormat* format = find_image_format(lower_case(path.extension().string())))
    return *format;
  std::vector<std::string_view> known(image_formats.size());
  std::ranges::transform(image_formats, known.begin(), &ImageFormat::extension);
  throw InputError(concat("cannot write ", quote(path),
                          ": its extension names no image format; use one of ", join(known, " ")));
}

DecodedImage decode_image(std::string content, Decoding decoding, const FileOptions& options) {
  try {
    DecodedImage image{{}, inspect(content, options.page.value_or(1) - 1)};
    const Container& container = image.container;
    require_page(container, signature_of(content), options.page);
    require_memory(container.decoded_bytes);
    const std::string complaint =
        decode(image_codec(), content, decoding, container.orientation, image);
    if (signature_of(content) == Signature::jpeg) {
      require_intact_jpeg(complaint, container, options.is_lossy);
    }
    if (decoding == Decoding::rgb8) return image;
    if (container.has_alpha && image.pixels.shape(2) != 4) {
      throw Error("OpenCV cannot read this kind of transparency; save it as RGBA");
    }
    const bool drops_band = container.has_fourth_band && decoding == Decoding::faithful;
    if ((drops_band || !container.unread.empty()) && !options.is_lossy) {
      throw Error(concat(drops_band ? "its fourth band" : container.unread, " would be left out; ",
                         "save it as .npy, or give --lossy to take the rest"));
    }
    if (container.white > 0 && decoding == Decoding::faithful)
      stretch(image.pixels, container.white);
    if (container.is_premultiplied) unpremultiply(image.pixels);
    if (drops_band) image.pixels = image.pixels.slice(2, 0, 3);
    return image;
  } catch (const OutOfMemory& failure) {
    throw Error(concat(failure.what(), ", with ", available_memory(),
                       " available; shrink it, or free some memory"));
  }
}

std::string encode_image(const Tensor& pixels, const ImageFormat& format,
                         const FileOptions& options, bool has_fourth_band) {
  OwnedData picture = view_of({pixels});
  if (has_fourth_band && !format.is_tiff()) {
    accept_loss(options, "the fourth band", ".tif", "leave it out");
    picture.tensor = pixels.slice(2, 0, 3);
  }
  const int own_bits = pixels.dtype().bits;
  // OpenCV writes float64 only in grey.
  const int most_bits = pixels.shape(2) > 1 ? std::min(format.most_bits, 32) : format.most_bits;
  const int bits = std::clamp(own_bits, format.least_bits, most_bits);
  if (own_bits == 64 && bits == 32 && !float32_shows(pixels)) {
    accept_loss(options, "such small differences between such large numbers", ".npy or .fits",
                "round them");
  }
  if (pixels.dtype().code == WEFT_FLOAT && !format.holds_floats()) {
    picture = floats_to_integers(picture.tensor, bits, options);
  }
  if (picture.tensor.shape(2) % 2 == 0 && format.most_channels < 4) {
    if (has_transparency(picture.tensor)) {
      accept_loss(options, "the picture's transparency", ".png or .tif", "put it on white");
    }
    picture = flatten(picture.tensor);
  }
  const int colours = picture.tensor.shape(2) >= 3 ? 3 : 1;
  if (colours > format.most_channels && has_colour(picture.tensor)) {
    accept_loss(options, "colour", ".ppm", "make it grey");
  }
  if (bits < own_bits)
    options.note(concat("has ", bits, " bits a sample, rounded from ", own_bits));

  const int channels = picture.tensor.shape(2) % 2 == 0
                           ? 4
                           : std::clamp(colours, format.least_channels, format.most_channels);
  const weft_dtype converted{static_cast<std::uint8_t>(bits > 16 ? WEFT_FLOAT : WEFT_UINT),
                             static_cast<std::uint8_t>(bits), 1};
  const StderrCapture capture;
  std::string content =
      image_codec().encode(picture.tensor, std::string(format.extension),
                           bits == own_bits ? pixels.dtype() : converted, channels);
  if (format.is_tiff() && channels == 4) declare_fourth_channel(content, !has_fourth_band);
  return content;
}

OwnedData rescale_picture(const Tensor& pixels, ValueRange from, ValueRange to,
                          std::optional<double> opaque) {
  OwnedData result = rescaled(pixels, from, to);
  const Index channels = pixels.shape(2);
  if (channels % 2 != 0) return result;
  // Alpha that goes well beyond 1 is on the scale of the colours.
  const Tensor own = pixels.slice(2, channels - 1, 1);
  if (!opaque) opaque = extremes_of(own).high > 2 ? from.high : 1;
  const OwnedData alpha = rescaled(own, {0, *opaque}, {0, 1});
  visit_type(result.tensor, [&]<class T>(T) {
    for (Index i = 0; i < own.size(); ++i) {
      result.tensor.data<T>()[(i + 1) * channels - 1] = alpha.tensor.data<T>()[i];
    }
  });
  return result;
}

DecodedImage read_image(const fs::path& path, Decoding decoding, const FileOptions& options) {
  std::string content = read_file(path);
  return reading(path, [&] { return decode_image(std::move(content), decoding, options); });
}

}  // namespace weft::formats
