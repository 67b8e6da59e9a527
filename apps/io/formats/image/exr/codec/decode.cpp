#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfRgbaFile.h>
#include <ImfVersion.h>

#include <algorithm>
#include <bit>

#include "files/text.hpp"
#include "formats/image/exr/codec/alpha.hpp"
#include "formats/image/exr/codec/exr.hpp"
#include "formats/image/exr/codec/layers.hpp"
#include "formats/image/exr/codec/streams.hpp"
#include "samples/parallel.hpp"
#include "samples/samples.hpp"

namespace weft::formats {
namespace {

/// Checks the header before OpenEXR opens the file, since opening allocates by the sizes in it.
void check_first_header(std::string_view content) {
  ExrReader stream(content);
  std::array<int, 2> start{};  // The signature and the version.
  stream.read(reinterpret_cast<char*>(start.data()), sizeof start);
  Imf::Header header;
  header.readFrom(stream, start[1]);
  require_picture_size(rows_in(header.dataWindow()), columns_in(header.dataWindow()));
  if (header.compression() >= Imf::NUM_COMPRESSION_METHODS) {
    throw Error(
        "its compression is not supported by the installed OpenEXR; save it with ZIP or PIZ");
  }
}

/// A channel that has a sample only for each block of pixels gets it in all of them.
void fill_blocks(const Tensor& pixels, Index c, const Imf::Channel& channel) {
  if (channel.xSampling == 1 && channel.ySampling == 1) return;
  const auto at = [&](Index y, Index x) -> float& {
    return pixels.data<float>()[(y * pixels.shape(1) + x) * pixels.shape(2) + c];
  };
  for (Index y = 0; y < pixels.shape(0); ++y) {
    for (Index x = 0; x < pixels.shape(1); ++x)
      at(y, x) = at(y - y % channel.ySampling, x - x % channel.xSampling);
  }
}

/// Each thread opens the file for itself, since OpenEXR's own threads are a global setting.
void read_samples(std::string_view content, const Imf::Header& header, const Layer& layer,
                  Imf::PixelType type, const Tensor& pixels, int threads) {
  const Imath::Box2i& window = header.dataWindow();
  const std::size_t pixel_bytes = sizeof(float) * pixels.shape(2);
  const auto channel = [&](Index c) {
    const Imf::Channel* found = header.channels().findChannel(layer.channels[c]);
    return found != nullptr ? *found : Imf::Channel();
  };
  Imf::FrameBuffer slices;
  for (Index c = 0; c < pixels.shape(2); ++c) {
    const int across = channel(c).xSampling;
    const int down = channel(c).ySampling;
    slices.insert(layer.channels[c],
                  Imf::Slice::Make(type, pixels.data<float>() + c, window, pixel_bytes * across,
                                   pixels.row_bytes() * down, across, down));
  }
  constexpr Index tallest_block = 256;  // Of the rows that are compressed together.
  const Index band = (pixels.shape(0) / (threads * tallest_block) + 1) * tallest_block;
  in_parallel(ceil_div(pixels.shape(0), band), threads, [&](Index number) {
    ExrReader stream(content);
    Imf::MultiPartInputFile file(stream, 0);
    Imf::InputPart part(file, layer.part);
    part.setFrameBuffer(slices);
    const Index top = window.min.y + number * band;
    part.readPixels(static_cast<int>(top),
                    static_cast<int>(std::min<Index>(top + band - 1, window.max.y)));
  });
  for (Index c = 0; c < pixels.shape(2); ++c) fill_blocks(pixels, c, channel(c));
}

void read_luminance_and_chroma(std::string_view content, const Layer& layer, const Tensor& pixels) {
  ExrReader stream(content);
  Imf::RgbaInputFile file(stream, layer.prefix.substr(0, layer.prefix.size() - 1), 0);
  const Imath::Box2i window = file.dataWindow();
  std::vector<Imf::Rgba> row(pixels.shape(1));
  const auto slice = Imf::Slice::Make(Imf::HALF, row.data(), {window.min.x, 0}, pixels.shape(1), 1,
                                      sizeof(Imf::Rgba));
  file.setFrameBuffer(reinterpret_cast<Imf::Rgba*>(slice.base), 1, 0);
  auto* next = pixels.data<float>();
  for (int y = window.min.y; y <= window.max.y; ++y) {
    file.readPixels(y);
    for (const Imf::Rgba& pixel : row) {
      const std::array<float, 4> samples{pixel.r, pixel.g, pixel.b, pixel.a};
      next = std::copy_n(samples.begin(), pixels.shape(2), next);
    }
  }
}

/// A depth pass has a huge number where no ray hit anything. In float32, the rounding errors of
/// that number would swamp the depths.
bool has_far_background(const Tensor& pixels) {
  return pixels.shape(2) == 1 && extremes_of(pixels).high >= 1e5;
}

void read_layer(std::string_view content, const Imf::Header& header, const Layer& layer,
                Purpose purpose, int threads, Image& image) {
  const std::vector<Index> shape{rows_in(header.dataWindow()), columns_in(header.dataWindow()),
                                 std::ssize(layer.channels)};
  require_picture_size(shape[0], shape[1]);
  const Tensor pixels = image.tensor = image.allocate(dtype_of<float>(), shape);
  if (layer.has_chroma) return read_luminance_and_chroma(content, layer, pixels);

  const bool has_ids = purpose != Purpose::picture && !layer.has_alpha &&
                       std::ranges::all_of(layer.channels, [&](const std::string& name) {
                         const Imf::Channel* channel = header.channels().findChannel(name);
                         return channel != nullptr && channel->type == Imf::UINT;
                       });
  read_samples(content, header, layer, has_ids ? Imf::UINT : Imf::FLOAT, pixels, threads);
  if (!has_ids && (purpose != Purpose::array || !has_far_background(pixels))) return;
  image.tensor = image.allocate(dtype_of<double>(), shape);  // A float has only 24 bits.
  std::transform(pixels.data<float>(), pixels.data<float>() + pixels.size(),
                 image.tensor.data<double>(), [&](float own) {
                   return has_ids ? static_cast<double>(std::bit_cast<std::uint32_t>(own))
                                  : double{own};
                 });
}

/// The header for a new file, without what describes the picture as it was before an edit.
std::string header_to_keep(const Imf::Header& own, const Layer& layer) {
  constexpr std::array<std::string_view, 4> stale{"preview", "oiio:SHA-1", "chunkCount",
                                                  straight_mark};
  Imf::Header header;  // A copy of `own` would not do, since Header::erase() leaks memory.
  for (auto item = own.begin(); item != own.end(); ++item) {
    if (std::ranges::count(stale, item.name()) == 0) header.insert(item.name(), item.attribute());
  }
  if (layer.has_chroma) {
    const std::array replaced{layer.prefix + "Y", layer.prefix + "RY", layer.prefix + "BY"};
    Imf::ChannelList& channels = header.channels() = {};
    for (auto item = own.channels().begin(); item != own.channels().end(); ++item) {
      if (std::ranges::count(replaced, item.name()) == 0)
        channels.insert(item.name(), item.channel());
    }
    for (int c = 0; c < 3; ++c) channels.insert(layer.channels[c], Imf::Channel(Imf::HALF));
  }
  ExrWriter stream;
  header.writeTo(stream);
  return to_hex(stream.content);
}

Image read_exr(std::string_view content, Purpose purpose, const FileOptions& options) {
  check_first_header(content);
  ExrReader stream(content);
  const Imf::MultiPartInputFile file(stream, 0);
  const Layer layer = choose_layer(file, purpose, options);
  const Imf::Header& header = file.header(layer.part);
  Image image;
  if (const std::string others = other_passes(file, layer); !others.empty()) {
    image.keeps_original = true;
    image.attributes.emplace_back("other-passes", others);
  }
  if (purpose == Purpose::description) return image;

  read_layer(content, header, layer, purpose, options.threads, image);
  image.white = 1;
  Value::List names;
  for (const std::string& name : layer.channels) names.emplace_back(to_hex(name));
  Options kept{
      {"part", layer.part}, {"header", header_to_keep(header, layer)}, {"channels", names}};
  if (layer.has_alpha) {
    image.alpha = Alpha::straight;
    if (header.find(straight_mark) == header.end() && is_opacity(image.tensor))
      kept.emplace_back("glow", double{divide_by_alpha(image.tensor)});
  }
  image.attributes.emplace_back("exr", std::move(kept));
  image.attributes.emplace_back("linear", true);
  return image;
}

}  // namespace

Image decode_exr(std::string_view content, Purpose purpose, const FileOptions& options) {
  try {
    return read_exr(content, purpose, options);
  } catch (const Iex::BaseExc& failure) {
    throw Error("it is " + damage_in(failure));
  }
}

}  // namespace weft::formats
