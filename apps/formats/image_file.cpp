#include "formats/image_file.hpp"

#include <weft/system.hpp>

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <string_view>
#include <system_error>
#include <vector>

#include "formats/container.hpp"
#include "formats/modules.hpp"
#include "formats/text.hpp"

namespace weft::formats {
namespace {

namespace fs = std::filesystem;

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

/// The codec libraries print to stderr on their own, which would break the rule of one clear line.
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

/// Of those that an integer format has no place for.
Index count_out_of_range(const Tensor& pixels) {
  std::vector<std::byte> dense(pixels.shape(0) * pixels.row_bytes());
  pack(pixels, dense.data());
  return visit_pixel_type(pixels, [&]<class T>(T) -> Index {
    const auto* samples = reinterpret_cast<const T*>(dense.data());
    return std::count_if(samples, samples + pixels.size(), [](T sample) {
      return std::isnan(sample) || sample < T{0} || sample > white<T>;
    });
  });
}

/// Returns what the codec libraries complained of.
std::string decode(const Codec& codecs, std::string_view content, Decoding decoding,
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

std::string depth_name(int bits) { return concat(bits, "-bit", bits > 16 ? " float" : ""); }

}  // namespace

const ImageFormat& image_format_for(const fs::path& path) {
  std::vector<std::string_view> known;
  for (const ImageFormat& format : image_formats) {
    if (format.extension == lower_case(path.extension().string())) return format;
    known.push_back(format.extension);
  }
  throw InputError(concat("cannot write ", quote(path),
                          ": its extension names no image format; use one of ", join(known, " ")));
}

Image decode_image(std::string content, Decoding decoding, const Warn& warn) {
  try {
    const Container container = inspect(content);
    Image image;
    const std::string complaint =
        decode(image_codec(), content, decoding, container.orientation, image);
    // libjpeg makes up the pixels that it cannot read. Stray bytes may be mere padding.
    if (complaint.find("extraneous bytes") != std::string::npos) {
      warn("has stray bytes in its JPEG data and may be damaged; look at it");
    } else if (complaint.starts_with("Corrupt JPEG data")) {
      throw Error("its JPEG data is damaged; copy or export it again");
    }
    if (decoding == Decoding::rgb8) return image;
    if (container.has_alpha && image.pixels.shape(2) != 4) {
      throw Error("OpenCV cannot read this kind of transparency; save it as RGBA");
    }
    if (container.has_more_pages) {
      warn("has several pages, and only the first is read; save a stack as .npy or .fits");
    }
    if (container.white > 0 && decoding == Decoding::faithful)
      stretch(image.pixels, container.white);
    if (container.is_premultiplied) unpremultiply(image.pixels);
    return image;
  } catch (const OutOfMemory& failure) {
    throw Error(concat(failure.what(), ", with ", available_memory(),
                       " available; shrink it, or free some memory"));
  }
}

std::string encode_image(const Tensor& pixels, const ImageFormat& format, const Warn& warn) {
  const auto lose = [&](const std::string& what, const char* remedy) {
    warn(concat(what, "; ", remedy, " would keep it"));
  };
  const int own_bits = pixels.dtype().bits;
  const int bits = std::clamp(own_bits, format.least_bits, format.most_bits);
  if (bits != own_bits) {
    lose(concat("cannot hold the ", depth_name(own_bits), " depth, and is ", depth_name(bits)),
         own_bits > 16 ? ".tif" : ".png or .tif");
  }
  if (const Index clipped = own_bits > 16 && bits <= 16 ? count_out_of_range(pixels) : 0) {
    lose(concat("cannot hold what lies outside 0 to 1, or is NaN, in ", clipped, " samples"),
         ".tif");
  }
  const bool has_alpha = pixels.shape(2) % 2 == 0;
  const int colours = pixels.shape(2) >= 3 ? 3 : 1;
  const int channels = has_alpha && format.most_channels == 4
                           ? 4
                           : std::clamp(colours, format.least_channels, format.most_channels);
  if (has_alpha && channels < 4) lose("cannot hold alpha, which is dropped", ".png or .tif");
  if (channels < colours) lose("cannot hold colour, and is grey", ".ppm");

  const weft_dtype converted{static_cast<std::uint8_t>(bits > 16 ? WEFT_FLOAT : WEFT_UINT),
                             static_cast<std::uint8_t>(bits), 1};
  const StderrCapture capture;
  std::string content =
      image_codec().encode(pixels, std::string(format.extension),
                           bits == own_bits ? pixels.dtype() : converted, channels);
  if (format.is_tiff() && channels == 4) declare_alpha(content);
  return content;
}

Image read_image(const fs::path& path, const Warn& warn, Decoding decoding) {
  std::string content = read_file(path);
  return reading(path,
                 [&] { return decode_image(std::move(content), decoding, about(path, warn)); });
}

ImageOutput::ImageOutput(const fs::path& path) : format_(image_format_for(path)), file_(path) {}

std::string ImageOutput::encode(const Tensor& pixels, const Warn& warn) const {
  try {
    return encode_image(pixels, format_, about(path(), warn));
  } catch (const Error& failure) {
    throw Error(concat("cannot write ", quote(path()), ": ", failure.what()));
  }
}

}  // namespace weft::formats
