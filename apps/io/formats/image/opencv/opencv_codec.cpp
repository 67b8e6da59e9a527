// OpenCV gives only pixels, and no reason for a failure, so a few fields of the headers are read
// here.
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include <sys/mman.h>
#include <unistd.h>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <vector>

#include "formats/image/opencv/opencv.hpp"
#include "image/image.hpp"

namespace weft::formats {
namespace {

/// What a header says about how to decode its file.
struct Hints {
  int flags = cv::IMREAD_UNCHANGED;
  bool looks_truncated = false;  // It only counts if OpenCV fails.
  std::string rare_kind{};       // The same holds for this.
};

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

Hints describe_bmp(const Bytes& file, Image& image) {
  constexpr std::size_t os2_header = 12;
  constexpr std::size_t plain_header = 40;
  const std::size_t header = file.number(14, 4);
  Hints hints{.looks_truncated = file.number(2, 4) > file.all.size()};
  if (header != plain_header) image.note_unkept("the other fields of its header");
  if (header == os2_header) hints.flags = cv::IMREAD_COLOR;  // OpenCV would make it grey.
  if (header < plain_header) return hints;

  const std::size_t bits = file.number(28, 2);
  const std::size_t compression = file.number(30, 4);
  if (compression > 2 || bits == 2 || bits == 64)
    hints.rare_kind =
        concat("a BMP file with ", bits, " bits a pixel and compression ", compression);
  if (bits < 8 || bits == 16) image.note_unkept(concat("its depth of ", bits, " bits"));
  // The field cannot be left out, so programs that know no resolution put 72 or 96 dpi.
  const std::size_t per_metre = file.number(38, 4);
  if (per_metre != 0 && per_metre / 10 != 283 && (per_metre + 1) / 10 != 378) {
    image.metadata.dpi = {0.0254 * per_metre, 0.0254 * file.number(42, 4)};
    image.note_unkept("its resolution in dpi");
  }
  return hints;
}

Hints describe_radiance(std::string_view file, Image& image) {
  image.white = 1;
  const std::size_t end = file.find("\n\n");
  Hints hints{.looks_truncated = end == std::string_view::npos};
  if (file.substr(0, end).find("FORMAT=32-bit_rle_rgbe") == std::string_view::npos ||
      !file.substr(end + 2).starts_with("-Y"))
    hints.rare_kind = "a Radiance file that is not RGB from the top down";
  return hints;
}

Hints describe_jpeg_2000(const Bytes& file, Image& image) {
  const std::size_t start = std::min(file.all.find(jpeg_2000_codestream), file.all.size());
  const std::size_t channels = file.number(start + 40, 2);
  const std::size_t bits = (file.number(start + 42, 1) & 0x7FU) + 1;
  if (bits != 8 && bits < 16) image.white = (1 << bits) - 1;
  Hints hints{.looks_truncated = !file.all.ends_with("\xFF\xD9")};
  bool is_plain = bits >= 8 && bits <= 16 && channels != 2 && channels <= 4;
  for (std::size_t c = 0; c < channels; ++c)
    is_plain &= file.number(start + 42 + 3 * c, 3) == ((bits - 1) << 16U | 0x0101U);
  if (!is_plain)
    hints.rare_kind =
        "JPEG 2000 other than unsigned grey, RGB or RGBA of 8 to 16 bits without subsampling";
  if (const std::size_t box = file.all.substr(0, start).find("colr\2"); box < start)
    image.metadata.profile = file.text(box + 7, file.number(box - 4, 4) - 11);
  return hints;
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
  Image image;
  const bool is_bmp = content.starts_with("BM");
  const Hints hints = is_bmp                     ? describe_bmp({content, false}, image)
                      : content.starts_with('#') ? describe_radiance(content, image)
                                                 : describe_jpeg_2000({content}, image);
  const cv::Mat pixels = read_from_memory(content, hints.flags);
  if (pixels.empty()) {
    if (hints.looks_truncated) throw Truncated();
    if (hints.rare_kind.empty()) throw Error("it is truncated or damaged; copy or export it again");
    throw Error(concat("OpenCV does not read ", hints.rare_kind, "; save it as PNG or TIFF"));
  }
  const weft_dtype dtype = pixels.depth() == CV_32F   ? dtype_of<float>()
                           : pixels.depth() == CV_16U ? dtype_of<std::uint16_t>()
                                                      : dtype_of<std::uint8_t>();
  image.tensor = image.allocate(dtype, {pixels.rows, pixels.cols, pixels.channels()});
  swap_red_and_blue(pixels, {pixels.size(), pixels.type(), image.tensor.bytes()});
  if (pixels.channels() % 2 == 0) image.alpha = Alpha::straight;
  if (is_bmp && pixels.channels() == 4) image.note_unkept("its alpha");
  if (is_bmp && pixels.channels() == 3 && Bytes{content, false}.number(28, 2) <= 8)
    image.note_unkept("its palette");
  return image;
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
