#include "formats/image_file.hpp"

#include <weft/system.hpp>

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "formats/container.hpp"

namespace weft::formats {

struct ImageOutput::Format {
  std::string_view extension;
  int least_bits, most_bits;  // 8 and 16 are integers; 32 and 64 are floats.
  int least_channels, most_channels;
};

namespace {

namespace fs = std::filesystem;

constexpr auto writable_formats = std::to_array<ImageOutput::Format>({
    {".png", 8, 16, 1, 4},
    {".jpg", 8, 8, 1, 3},
    {".jpeg", 8, 8, 1, 3},
    {".tif", 8, 64, 1, 4},
    {".tiff", 8, 64, 1, 4},
    {".webp", 8, 8, 1, 4},
    {".bmp", 8, 8, 1, 3},
    {".pgm", 8, 16, 1, 1},
    {".ppm", 8, 16, 3, 3},
    {".pnm", 8, 16, 1, 3},
    {".pfm", 32, 32, 1, 3},
    {".exr", 32, 32, 1, 4},
});

const ImageOutput::Format& format_for(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  std::vector<std::string_view> known;
  for (const ImageOutput::Format& format : writable_formats) {
    if (format.extension == extension) return format;
    known.push_back(format.extension);
  }
  throw InputError(concat("cannot write ", quote(path), ": its extension names no image format; use one of ", join(known, " ")));
}

fs::path codec_path() { return library_folder() / "weft/formats/libweft_opencv.so"; }

const Codec& codec() {
  static const Codec* const loaded = [] {
    setenv("OPENCV_IO_ENABLE_OPENEXR", "1", 0);  // Some builds want to be asked.
    try {
      return static_cast<const Codec*>(load_symbol(codec_path(), "weft_image_codec"));
    } catch (const Error& failure) {
      throw Error(concat("the image codecs, ", quote(codec_path()), ": ", failure.what()));
    }
  }();
  return *loaded;
}

/// The codec libraries print to stderr on their own, which would break the rule of one clear line.
class StderrCapture {
 public:
  StderrCapture() : saved_(dup(STDERR_FILENO)), sink_(memfd_create("stderr", MFD_CLOEXEC)) {
    if (saved_ >= 0 && sink_ >= 0) dup2(sink_, STDERR_FILENO);
  }
  StderrCapture(const StderrCapture&) = delete;
  StderrCapture& operator=(const StderrCapture&) = delete;
  ~StderrCapture() {
    dup2(saved_, STDERR_FILENO);
    close(saved_);
    close(sink_);
  }

  [[nodiscard]] std::string text() const {
    std::string captured(4096, '\0');
    captured.resize(std::max<ssize_t>(0, pread(sink_, captured.data(), captured.size(), 0)));
    return captured;
  }

 private:
  int saved_, sink_;
};

void stretch(const Tensor& pixels, int old_white) {
  visit_pixel_type(pixels, [&]<class T>(T) {
    T* samples = pixels.data<T>();
    std::transform(samples, samples + pixels.size(), samples, [&](T sample) {
      return static_cast<T>(std::min(std::round(sample * white<T> / old_white), white<T>));
    });
  });
}

Image decode(const Codec& codecs, std::string_view content, Decoding decoding, int orientation) {
  const StderrCapture capture;
  Image image = codecs.decode(content, decoding, orientation);
  // libjpeg makes up the pixels that it cannot read. Stray bytes between segments lose none.
  const std::string complaint = capture.text();
  if (complaint.starts_with("Corrupt JPEG data") &&
      complaint.find("extraneous bytes") == std::string::npos) {
    throw Error("its JPEG data is damaged; copy or export it again");
  }
  return image;
}

std::string depth_name(int bits) { return concat(bits, "-bit", bits > 16 ? " float" : ""); }

}  // namespace

fs::path load_codecs() {
  codec();
  return codec_path();
}

Image read_image(const fs::path& path, const Warn& warn, Decoding decoding) {
  std::string content = read_file(path);
  const Codec& codecs = codec();
  try {
    const Container container = inspect(content);
    Image image = decode(codecs, content, decoding, container.orientation);
    if (decoding == Decoding::rgb8) return image;
    if (container.white > 0) stretch(image.pixels, container.white);
    if (container.has_alpha && image.pixels.shape(2) % 2 != 0) {
      warn(concat("the transparency of ", quote(path), " cannot be read; save it as RGBA to keep it"));
    }
    return image;
  } catch (const Error& failure) {
    throw InputError(concat("cannot read ", quote(path), ": ", failure.what()));
  }
}

ImageOutput::ImageOutput(const fs::path& path) : format_(format_for(path)), file_(path) {}

void ImageOutput::write(const Tensor& pixels, const Warn& warn) const {
  const auto lose = [&](const std::string& what, const char* remedy) {
    warn(concat(quote(path()), " ", what, "; ", remedy, " would keep it"));
  };
  const int own_bits = pixels.dtype().bits;
  const int bits = std::clamp(own_bits, format_.least_bits, format_.most_bits);
  if (bits != own_bits) {
    lose(concat("cannot hold the ", depth_name(own_bits), " depth, and is ", depth_name(bits)),
         own_bits > 16 ? ".tif" : ".png or .tif");
  }
  const bool has_alpha = pixels.shape(2) % 2 == 0;
  const int colours = pixels.shape(2) >= 3 ? 3 : 1;
  const int channels = has_alpha && format_.most_channels == 4
                           ? 4
                           : std::clamp(colours, format_.least_channels, format_.most_channels);
  if (has_alpha && channels < 4) lose("cannot hold alpha, which is dropped", ".png or .tif");
  if (channels < colours) lose("cannot hold colour, and is grey", ".ppm");

  const weft_dtype dtype{static_cast<std::uint8_t>(bits > 16 ? WEFT_FLOAT : WEFT_UINT),
                         static_cast<std::uint8_t>(bits), 1};
  std::string content;
  try {
    const StderrCapture capture;
    content = codec().encode(pixels, std::string(format_.extension), dtype, channels);
  } catch (const Error& failure) {
    throw Error(concat("cannot write ", quote(path()), ": ", failure.what()));
  }
  file_.write(content);
}

}  // namespace weft::formats
