// Writes the frames of a video port as a GIF or an animated PNG. No other file includes giflib.
#include <gif_lib.h>
#include <bit>
#include <cmath>
#include <map>

#include "formats/format.hpp"
#include "formats/image/png/png.hpp"

namespace weft::formats {
namespace {

/// A frame in at most 256 colours. If it has more, low bits of each channel are dropped until it
/// fits.
struct Paletted {
  explicit Paletted(const Tensor& frame) : indices(frame.size() / 3) {
    for (int lost_bits = 0; !try_with(frame.data<std::uint8_t>(), lost_bits);) ++lost_bits;
  }

  bool try_with(const std::uint8_t* rgb, int lost_bits) {
    const unsigned mask = (0xFFU << lost_bits & 0xFFU) * 0x010101U;
    std::map<unsigned, std::size_t> known;
    auto last = known.end();
    for (GifPixelType& index : indices) {
      const unsigned key = (rgb[0] << 16U | rgb[1] << 8U | rgb[2]) & mask;
      if (last == known.end() || last->first != key) {
        const std::size_t next = known.size();
        last = known.emplace(key, next).first;
        if (known.size() > colours.size()) return false;
        if (known.size() > next) colours[next] = {rgb[0], rgb[1], rgb[2]};
      }
      index = static_cast<GifPixelType>(last->second);
      rgb += 3;
    }
    bits = std::max<int>(std::bit_width(known.size() - 1), 1);
    return true;
  }

  int bits = 0;  // The bits in an index.
  std::array<GifColorType, 256> colours{};
  std::vector<GifPixelType> indices;
};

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
    Paletted pixels(frame);
    const ColorMapObject colours{1 << pixels.bits, pixels.bits, false, pixels.colours.data()};
    check(EGifPutExtension(gif.get(), GRAPHICS_EXT_FUNC_CODE, control.size(), control.data()));
    check(EGifPutImageDesc(gif.get(), 0, 0, width, height, false, &colours));
    for (Index y = 0; y < height; ++y)
      check(EGifPutLine(gif.get(), &pixels.indices[y * width], width));
  }
  gif.reset();  // Closing writes the last byte.
  return content;
}

void encode_video(const Data& video, bool as_gif, const Sink& sink) {
  const Tensor& all = video.tensor;
  if (all.ndim() != 4 || all.shape(3) != 3 || all.size() == 0 || !all.holds<std::uint8_t>() ||
      !all.is_dense())
    throw Error("the operation gave no dense RGB frames of 8 bits");
  std::vector<Tensor> frames(all.shape(0));
  for (Index i = 0; i < all.shape(0); ++i)
    frames[i] = {all.data<std::uint8_t>() + i * all.row_bytes(), {all.shape(1), all.shape(2), 3}};
  const auto* stated = find_item<double>(video.attributes, "fps");
  const double fps = stated != nullptr ? *stated : 30;
  if (as_gif) {
    sink(encode_gif(frames, fps));
    return;
  }
  std::vector<std::string> pngs(frames.size());
  std::ranges::transform(frames, pngs.begin(), encode_png);
  png_codec().animate(pngs, fps, sink);
}

const RegisteredFormat animation_format({
    .name = "animation",
    .extensions = {".gif", ".apng"},
    .kinds = {PortKind::video},
    .write = [](const WriteRequest& request) -> Source {
      return [&video = request.data, as_gif = request.extension == ".gif"](const Sink& sink) {
        encode_video(video, as_gif, sink);
      };
    },
});

}  // namespace
}  // namespace weft::formats
