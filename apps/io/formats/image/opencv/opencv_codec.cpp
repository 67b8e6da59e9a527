// No other file of the library includes OpenCV.
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include <sys/mman.h>
#include <unistd.h>
#include <cstdio>
#include <memory>
#include <vector>

#include "formats/image/opencv/header.hpp"
#include "formats/image/opencv/opencv.hpp"

namespace weft::formats {
namespace {

template <class Body>
auto inside_opencv(const Body& body) {
  is_inside_opencv() = true;
  const std::unique_ptr<bool, void (*)(bool*)> leave(&is_inside_opencv(),
                                                     [](bool* is_inside) { *is_inside = false; });
  try {
    return body();
  } catch (const cv::Exception& failure) {
    if (failure.func == "validateInputImageSize") require_picture_size(0, 0);
    if (failure.code == cv::Error::StsNoMem) throw std::bad_alloc();
    throw Error(failure.err.substr(0, failure.err.find('\n')));
  }
}

/// From a buffer, OpenCV would copy a Radiance file to /tmp.
cv::Mat read_from_memory(std::string_view content, int flags) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(fdopen(memfd_create("weft", MFD_CLOEXEC), "w"),
                                                   std::fclose);
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0)
    throw Error("there is no room to hold it in memory");
  return inside_opencv(
      [&] { return cv::imread(concat("/proc/self/fd/", fileno(file.get())), flags); });
}

/// OpenCV has blue first.
void swap_red_and_blue(const cv::Mat& from, cv::Mat to) {
  constexpr std::array grey{0, 0, 1, 1};
  constexpr std::array colour{0, 2, 1, 1, 2, 0, 3, 3};
  cv::mixChannels(&from, 1, &to, 1, from.channels() < 3 ? grey.data() : colour.data(),
                  from.channels());
}

Image decode(std::string_view content, Purpose /*purpose*/, const FileOptions& /*options*/) {
  ImageHeader header = read_image_header(content);
  Image& image = header.image;
  if (image.tensor) return std::move(image);
  const cv::Mat pixels =
      read_from_memory(content, header.needs_colour ? cv::IMREAD_COLOR : cv::IMREAD_UNCHANGED);
  if (pixels.empty()) {
    if (header.looks_truncated) throw Truncated();
    if (header.rare_kind.empty())
      throw Error("it is truncated or damaged; copy or export it again");
    throw Error(concat("OpenCV does not read ", header.rare_kind, "; save it as PNG or TIFF"));
  }
  const weft_dtype dtype = pixels.depth() == CV_32F   ? dtype_of<float>()
                           : pixels.depth() == CV_16U ? dtype_of<std::uint16_t>()
                                                      : dtype_of<std::uint8_t>();
  image.tensor = image.allocate(dtype, {pixels.rows, pixels.cols, pixels.channels()});
  swap_red_and_blue(pixels, {pixels.size(), pixels.type(), image.tensor.bytes()});
  if (pixels.channels() % 2 == 0) image.alpha = Alpha::straight;
  if (header.has_palette && pixels.channels() > 1) image.note_unkept("its palette");
  return std::move(image);
}

std::string encode(const Image& image, std::string_view /*extension*/,
                   const FileOptions& /*options*/) {
  const Tensor& pixels = image.tensor;
  if (pixels.size() >= Index{1} << 31)
    throw InputError("a BMP file holds less than 2 GiB; use .png or .tif");
  return inside_opencv([&] {
    const cv::Mat own(static_cast<int>(pixels.shape(0)), static_cast<int>(pixels.shape(1)),
                      CV_8UC(static_cast<int>(pixels.shape(2))), pixels.bytes());
    const cv::Mat swapped(own.size(), own.type());
    swap_red_and_blue(own, swapped);
    std::vector<unsigned char> file;
    if (!cv::imencode(".bmp", swapped, file)) throw Error("OpenCV could not encode it");
    return std::string(file.begin(), file.end());
  });
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::ImageCodec weft_codec_opencv{weft::formats::decode,
                                                                         weft::formats::encode};
