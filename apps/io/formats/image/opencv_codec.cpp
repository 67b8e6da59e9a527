// No other file of the library includes OpenCV.
#include "formats/image/image_codec.hpp"

#include <opencv2/core.hpp>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <dlfcn.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string_view>
#include <system_error>
#include <vector>

namespace weft::formats {
namespace {

/// An element type, as OpenCV and Weft name it.
struct Depth {
  int code;
  weft_dtype dtype;
  double white;
};

template <class T>
constexpr Depth depth_of() {
  return {cv::DataType<T>::depth, dtype_of<T>(), white<T>};
}

/// The signed types are only for arrays, and are never converted.
constexpr std::array depths{depth_of<std::uint8_t>(), depth_of<std::uint16_t>(),
                            depth_of<float>(),        depth_of<double>(),
                            depth_of<std::int8_t>(),  depth_of<std::int16_t>(),
                            depth_of<std::int32_t>()};

Depth depth_of(weft_dtype dtype) {
  for (const Depth depth : depths) {
    if (depth.dtype.code == dtype.code && depth.dtype.bits == dtype.bits) return depth;
  }
  throw InputError(concat("an image's elements cannot be ", name_of(dtype)));
}

Depth depth_of(const cv::Mat& image, Decoding decoding) {
  const auto* depth = std::ranges::find(depths, image.depth(), &Depth::code);
  if (depth != depths.end() && (depth->dtype.code != WEFT_INT || decoding == Decoding::samples)) {
    return *depth;
  }
  throw Error("its samples are signed or 32-bit integers; save it with 8 or 16 bits, or as floats");
}

/// Swaps red and blue. Unlike cvtColor, it takes samples of any type.
void put_red_first(const cv::Mat& image) {
  const std::size_t sample = image.elemSize1();
  for (unsigned char* pixel = image.data; pixel != image.dataend; pixel += image.elemSize()) {
    std::swap_ranges(pixel, pixel + sample, pixel + 2 * sample);
  }
}

/// EXIF's eight orientations are an optional transposition and then one of four flips.
void turn_upright(cv::Mat& image, int orientation) {
  if (orientation >= 5) image = image.t();
  const int flips = (orientation - 1) % 4;
  if (flips == 1 || flips == 2) cv::flip(image, image, 1);
  if (flips == 2 || flips == 3) cv::flip(image, image, 0);
}

/// Runs `body` with OpenCV's log silenced, and turns its exceptions into Errors.
template <class Body>
auto translated(const Body& body) {
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  try {
    return body();
  } catch (const cv::Exception& failure) {
    if (failure.func == "validateInputImageSize") {
      throw Error("its header gives a size of zero, or beyond 2^30 pixels or 2^20 on a side");
    }
    if (failure.code == cv::Error::StsNoMem) throw OutOfMemory(failure.err);
    throw Error(failure.err.substr(0, failure.err.find('\n')));
  }
}

thread_local bool tiff_is_damaged = false;

/// OpenCV ignores libtiff's errors, and keeps the strips that it could not decode. These hooks are
/// looked up at run time, so that they go into whichever libtiff OpenCV has loaded.
void listen_to_libtiff() {
  using Handler = void (*)(void*, const char*, const char*, va_list);
  const Handler handler = [](void* /*file*/, const char* part, const char* /*format*/, va_list) {
    const std::string_view where = part != nullptr ? part : "";
    const auto is_in = [&](const char* word) { return where.find(word) != std::string_view::npos; };
    if (!is_in("Field") && !is_in("Fetch") && !is_in("Directory"))
      tiff_is_damaged = true;  // The error is in the pixels.
  };
  // Damage to a strip that is compressed as JPEG is only a warning.
  const Handler on_warning = [](void* /*file*/, const char* part, const char* /*format*/, va_list) {
    tiff_is_damaged |= part != nullptr && std::string_view(part) == "JPEGLib";
  };
  for (const auto& [setter, hook] :
       {std::pair{"TIFFSetErrorHandlerExt", handler}, {"TIFFSetWarningHandlerExt", on_warning}}) {
    if (void* set = dlsym(RTLD_DEFAULT, setter)) reinterpret_cast<Handler (*)(Handler)>(set)(hook);
  }
  tiff_is_damaged = false;
}

Image decode(const std::string& path, Decoding decoding, int orientation) {
  return translated([&] {
    const int flags = decoding != Decoding::rgb8 ? cv::IMREAD_UNCHANGED
                                                 : cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION;
    listen_to_libtiff();
    const auto image = std::make_shared<cv::Mat>(cv::imread(path, flags));
    if (image->empty() || tiff_is_damaged)
      throw Error("it is truncated or damaged, or of a kind that OpenCV cannot read");

    const Depth depth = depth_of(*image, decoding);
    if (image->channels() >= 3) put_red_first(*image);
    turn_upright(*image, orientation);
    return Image{Tensor(image->data, depth.dtype, {image->rows, image->cols, image->channels()}),
                 image};
  });
}

/// Copies a view with any strides into OpenCV's order, which has blue first.
cv::Mat gather(const Tensor& pixels, int channels) {
  const Index colours = pixels.shape(2) >= 3 ? 3 : 1;
  cv::Mat image(static_cast<int>(pixels.shape(0)), static_cast<int>(pixels.shape(1)),
                CV_MAKETYPE(depth_of(pixels.dtype()).code, channels));
  visit_type(pixels, [&]<class T>(T) {
    for (int y = 0; y < image.rows; ++y) {
      for (int c = 0; c < channels; ++c) {
        const Index channel = c == 3 ? colours : (colours == 3 ? 2 - c : 0);
        const T* from = pixels.data<T>() + y * pixels.stride(0) + channel * pixels.stride(2);
        T* to = image.ptr<T>(y) + c;
        for (Index x = 0; x < image.cols; ++x) to[x * channels] = from[x * pixels.stride(1)];
      }
    }
  });
  return image;
}

/// OpenCV writes OpenEXR only to a file. Left to itself, it does not say why that failed, misses a
/// failure at the file's end, and leaves the file behind.
std::string encode_exr(const cv::Mat& image) {
  const std::string path = cv::tempfile(".exr");
  const std::unique_ptr<const char, int (*)(const char*)> remover(path.c_str(), std::remove);
  errno = 0;
  const bool is_written = cv::imwrite(path, image);
  if (const int cause = errno;
      !is_written || cause == ENOSPC || cause == EDQUOT || cause == EFBIG) {
    throw Error(concat(std::generic_category().message(cause), ", in the temporary file ", path,
                       "; OPENCV_TEMP_PATH names its folder"));
  }
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string encode(const Tensor& pixels, const std::string& extension, weft_dtype dtype,
                   int channels) {
  return translated([&] {
    const bool to_grey = channels == 1 && pixels.shape(2) >= 3;
    cv::Mat image = gather(pixels, to_grey ? 3 : channels);
    const Depth wanted = depth_of(dtype);
    image.convertTo(image, wanted.code, wanted.white / depth_of(pixels.dtype()).white);
    if (to_grey) cv::cvtColor(image, image, cv::COLOR_BGR2GRAY);
    if (extension == ".exr") return encode_exr(image);

    // Left to itself, OpenCV stores a float RGB TIFF in the lossy LogLuv encoding, and others
    // in LZW, which tifffile cannot read without a further package.
    constexpr int uncompressed = 1;
    const bool is_tiff = extension.starts_with(".tif");
    std::vector<unsigned char> bytes;
    if (!cv::imencode(extension, image, bytes,
                      is_tiff ? std::vector<int>{cv::IMWRITE_TIFF_COMPRESSION, uncompressed}
                              : std::vector<int>{})) {
      throw Error("the encoder refused it");
    }
    return std::string(bytes.begin(), bytes.end());
  });
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::ImageCodec weft_codec_opencv{weft::formats::decode,
                                                                         weft::formats::encode};
