#include "formats/image/exr/codec/parts.hpp"

#include <ImfChannelList.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfDeepTiledOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>

#include <algorithm>

#include "formats/image/exr/codec/alpha.hpp"
#include "formats/image/exr/codec/exr.hpp"

namespace weft::formats {
namespace {

template <class Stored>
Stored stored_sample(double value) {
  if constexpr (std::is_integral_v<Stored>) {
    return value > 0 ? static_cast<Stored>(std::min(value + 0.5, 0x1p32 - 1)) : 0;
  } else {
    return static_cast<float>(value);
  }
}

/// Stores channel c at the size of `window`. A smaller level has the means of blocks of pixels.
template <class Stored, class T>
void store_channel(const ExrPicture& picture, Index c, const Imath::Box2i& window, Stored* next) {
  const Index rows = picture.pixels.shape(0);
  const Index columns = picture.pixels.shape(1);
  const Index channels = picture.pixels.shape(2);
  const T* const first = picture.pixels.data<T>();
  const bool multiplies = picture.multiplies && c < channels - 1;
  const auto sample = [&](Index number) -> double {
    const T* pixel = first + number * channels;
    if (!multiplies) return pixel[c];
    const float factor = alpha_factor(static_cast<float>(pixel[channels - 1]), picture.glow);
    return factor != 0 ? pixel[c] * factor : 0;
  };
  const Index down = rows_in(window);
  const Index across = columns_in(window);
  if (down == rows && across == columns) {
    for (Index i = 0; i < rows * columns; ++i) *next++ = stored_sample<Stored>(sample(i));
    return;
  }
  for (Index i = 0; i < down * across; ++i) {
    const Index y = i / across;
    const Index x = i % across;
    double sum = 0;
    double count = 0;
    for (Index row = y * rows / down; row < (y + 1) * rows / down; ++row) {
      for (Index column = x * columns / across; column < (x + 1) * columns / across; ++column) {
        sum += sample(row * columns + column);
        ++count;
      }
    }
    *next++ = stored_sample<Stored>(sum / count);
  }
}

/// Memory for all the channels of one level, each in its own type. The picture's are filled in.
struct Planes {
  Planes(const Imf::Header& header, const Imath::Box2i& window, const ExrPicture& picture) {
    for (auto entry = header.channels().begin(); entry != header.channels().end(); ++entry) {
      const Imf::Channel& channel = entry.channel();
      const Index sample_bytes = channel.type == Imf::HALF ? 2 : 4;
      const Index row_bytes = columns_in(window) / channel.xSampling * sample_bytes;
      void* plane = memory.allocate(dtype_of<std::uint8_t>(), {rows_in(window), row_bytes}).bytes();
      const Imf::Slice slice = Imf::Slice::Make(channel.type, plane, window, sample_bytes,
                                                row_bytes, channel.xSampling, channel.ySampling);
      all.insert(entry.name(), slice);
      const Index c = std::ranges::find(picture.channels, entry.name()) - picture.channels.begin();
      if (c == std::ssize(picture.channels)) {
        passes.insert(entry.name(), slice);
      } else if (channel.type == Imf::HALF) {
        store(picture, c, window, static_cast<half*>(plane));
      } else if (channel.type == Imf::UINT) {
        store(picture, c, window, static_cast<std::uint32_t*>(plane));
      } else {
        store(picture, c, window, static_cast<float*>(plane));
      }
    }
  }

  template <class Stored>
  static void store(const ExrPicture& picture, Index c, const Imath::Box2i& window, Stored* plane) {
    if (picture.pixels.holds<float>())
      return store_channel<Stored, float>(picture, c, window, plane);
    store_channel<Stored, double>(picture, c, window, plane);
  }

  [[nodiscard]] bool has_passes() const { return passes.begin() != passes.end(); }

  OwnedData memory;
  Imf::FrameBuffer all;
  Imf::FrameBuffer passes;  // Those that are not the picture's.
};

void write_tiles(Imf::MultiPartOutputFile& file, int part, const ExrPicture& picture,
                 Imf::MultiPartInputFile* original) {
  Imf::TiledOutputPart to(file, part);
  for (int y = 0; y < to.numYLevels(); ++y) {
    for (int x = 0; x < to.numXLevels(); ++x) {
      if (!to.isValidLevel(x, y)) continue;
      const Planes planes(to.header(), to.dataWindowForLevel(x, y), picture);
      if (original != nullptr && planes.has_passes()) {
        Imf::TiledInputPart from(*original, part);
        from.setFrameBuffer(planes.passes);
        from.readTiles(0, to.numXTiles(x) - 1, 0, to.numYTiles(y) - 1, x, y);
      }
      to.setFrameBuffer(planes.all);
      to.writeTiles(0, to.numXTiles(x) - 1, 0, to.numYTiles(y) - 1, x, y);
    }
  }
}

}  // namespace

void write_part(Imf::MultiPartOutputFile& file, int part, const ExrPicture& picture,
                Imf::MultiPartInputFile* original) {
  const Imf::Header& header = file.header(part);
  if (Imf::isTiled(header.type())) return write_tiles(file, part, picture, original);
  const Imath::Box2i window = header.dataWindow();
  const Planes planes(header, window, picture);
  if (original != nullptr && planes.has_passes()) {
    Imf::InputPart from(*original, part);
    from.setFrameBuffer(planes.passes);
    from.readPixels(window.min.y, window.max.y);
  }
  Imf::OutputPart to(file, part);
  to.setFrameBuffer(planes.all);
  to.writePixels(static_cast<int>(rows_in(window)));
}

void copy_part(Imf::MultiPartOutputFile& file, int part, Imf::MultiPartInputFile& original) {
  const auto copy = [](auto from, auto to) { to.copyPixels(from); };
  const std::string& type = file.header(part).type();
  if (type == Imf::TILEDIMAGE) {
    copy(Imf::TiledInputPart(original, part), Imf::TiledOutputPart(file, part));
  } else if (type == Imf::DEEPSCANLINE) {
    copy(Imf::DeepScanLineInputPart(original, part), Imf::DeepScanLineOutputPart(file, part));
  } else if (type == Imf::DEEPTILE) {
    copy(Imf::DeepTiledInputPart(original, part), Imf::DeepTiledOutputPart(file, part));
  } else {
    copy(Imf::InputPart(original, part), Imf::OutputPart(file, part));
  }
}

}  // namespace weft::formats
