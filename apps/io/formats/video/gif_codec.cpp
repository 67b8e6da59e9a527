// Writes GIF files with giflib.
#include <gif_lib.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <mutex>

#include "formats/video/gif.hpp"

#if GIFLIB_MAJOR >= 6  // The library still has the quantiser, but its header does not.
extern "C" int GifQuantizeBuffer(unsigned, unsigned, int*, const GifByteType*, const GifByteType*,
                                 const GifByteType*, GifByteType*, GifColorType*);
#endif

namespace weft::formats {
namespace {

constexpr int most_colours = 256;

struct Paletted {
  std::vector<GifColorType> colours;
  std::vector<GifPixelType> indices;
};

/// The quantiser's own colours are too dark, and do not weigh the pixels that they stand for.
void take_mean_colours(const std::uint8_t* rgb, Paletted& pixels) {
  std::vector<std::array<Index, 4>> sums(most_colours);  // Red, green, blue and a count.
  for (const GifPixelType index : pixels.indices) {
    for (int c = 0; c < 3; ++c) sums[index][c] += *rgb++;
    ++sums[index][3];
  }
  std::ranges::transform(sums, pixels.colours.begin(), [](const auto& sum) {
    const auto mean = [&](int c) {
      return static_cast<GifByteType>((sum[c] + sum[3] / 2) / sum[3]);
    };
    return sum[3] > 0 ? GifColorType{mean(0), mean(1), mean(2)} : GifColorType{};
  });
}

Paletted quantised(const Tensor& frame) {
  const Index pixels = frame.size() / 3;
  std::vector<GifByteType> planes(3 * pixels);
  for (Index c = 0; c < 3; ++c)
    pack(frame.slice(2, c, 1), reinterpret_cast<std::byte*>(&planes[c * pixels]));
  Paletted result{std::vector<GifColorType>(most_colours), std::vector<GifPixelType>(pixels)};
  int count = most_colours;
  static std::mutex turn;  // The quantiser has a global variable.
  const std::scoped_lock lock(turn);
  if (GifQuantizeBuffer(frame.shape(1), frame.shape(0), &count, planes.data(), &planes[pixels],
                        &planes[2 * pixels], result.indices.data(),
                        result.colours.data()) != GIF_OK)
    throw std::bad_alloc();
  take_mean_colours(frame.data<std::uint8_t>(), result);
  return result;
}

/// The quantiser keeps five bits of a channel, so it only gets frames with too many colours.
Paletted paletted(const Tensor& frame) {
  Paletted result{{}, std::vector<GifPixelType>(frame.size() / 3)};
  std::map<int, GifPixelType> known;
  auto last = known.end();
  const std::uint8_t* rgb = frame.data<std::uint8_t>();
  for (GifPixelType& index : result.indices) {
    const int key = rgb[0] << 16U | rgb[1] << 8U | rgb[2];
    if (last == known.end() || last->first != key)
      last = known.try_emplace(key, known.size()).first;
    if (known.size() > most_colours) return quantised(frame);
    if (known.size() > result.colours.size()) result.colours.push_back({rgb[0], rgb[1], rgb[2]});
    index = last->second;
    rgb += 3;
  }
  return result;
}

std::string encode_gif(std::span<const Tensor> frames, double fps) {
  const auto check = [](int status) {
    if (status != GIF_OK) throw Error("giflib could not encode it");
  };
  const int height = static_cast<int>(frames[0].shape(0));
  const int width = static_cast<int>(frames[0].shape(1));
  if (std::max(width, height) > 0xFFFF) throw Error("a GIF has at most 65535 pixels on a side");

  std::string content;
  const auto append = [](GifFileType* file, const GifByteType* bytes, int count) {
    static_cast<std::string*>(file->UserData)->append(reinterpret_cast<const char*>(bytes), count);
    return count;
  };
  const auto close = [](GifFileType* file) { EGifCloseFile(file, nullptr); };
  std::unique_ptr<GifFileType, decltype(close)> gif(EGifOpen(&content, append, nullptr));
  if (!gif) throw std::bad_alloc();
  EGifSetGifVersion(gif.get(), true);
  check(EGifPutScreenDesc(gif.get(), width, height, 8, 0, nullptr));
  check(EGifPutExtensionLeader(gif.get(), APPLICATION_EXT_FUNC_CODE));
  check(EGifPutExtensionBlock(gif.get(), 11, "NETSCAPE2.0"));
  check(EGifPutExtensionBlock(gif.get(), 3, "\1\0\0"));  // Loop for ever.
  check(EGifPutExtensionTrailer(gif.get()));

  // In hundredths of a second. Browsers make up their own speed for less than 2.
  const auto delay = static_cast<int>(std::lround(100 / std::clamp(fps, 0.1, 50.0)));
  const GraphicsControlBlock timing{DISPOSE_DO_NOT, false, delay, NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> control{};
  EGifGCBToExtension(&timing, control.data());
  for (const Tensor& frame : frames) {
    Paletted pixels = paletted(frame);
    const int bits = std::max<int>(std::bit_width(pixels.colours.size() - 1), 1);
    pixels.colours.resize(1U << bits);
    const ColorMapObject colours{1 << bits, bits, false, pixels.colours.data()};
    check(EGifPutExtension(gif.get(), GRAPHICS_EXT_FUNC_CODE, control.size(), control.data()));
    check(EGifPutImageDesc(gif.get(), 0, 0, width, height, false, &colours));
    for (Index y = 0; y < height; ++y)
      check(EGifPutLine(gif.get(), &pixels.indices[y * width], width));
  }
  gif.reset();  // Closing writes the last byte.
  return content;
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::GifCodec weft_codec_gif{weft::formats::encode_gif};
