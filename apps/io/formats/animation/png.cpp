#include "formats/animation/png.hpp"

#include <zlib.h>
#include <algorithm>
#include <cmath>

namespace weft::formats {
namespace {

// A frame is the signature, and the chunks IHDR, IDAT and IEND.
constexpr std::string_view png_start = "\x89PNG\r\n\x1A\n";
constexpr std::size_t chunk_frame = 12;  // A length, a type and a checksum.
constexpr std::size_t png_header_size = png_start.size() + chunk_frame + 13;

std::string network_order(std::uint64_t value, int bytes = 4) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(value >> 8 * bytes);
  return text;
}

std::string png_chunk(const char* type, const std::string& content) {
  const std::string body = type + content;
  return network_order(content.size()) + body +
         network_order(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

struct PngFrame {
  std::string_view header, pixels;  // The start of the file, and the content of the one IDAT.

  [[nodiscard]] std::size_t width() const { return Bytes{header}.number(16, 4); }
  [[nodiscard]] std::size_t height() const { return Bytes{header}.number(20, 4); }
  [[nodiscard]] std::string_view pixel_format() const { return header.substr(24, 5); }
};

/// Throws Error unless the file is laid out as encode_png() does it.
PngFrame png_frame(std::string_view file, std::size_t number) {
  const std::size_t size = file.size() - png_header_size - 2 * chunk_frame;
  if (file.size() <= png_header_size + 2 * chunk_frame ||
      file.substr(png_header_size, 8) != network_order(size) + "IDAT")
    throw Error(
        concat("its picture ", number, " has been changed by another program; delete that"));
  return {file.substr(0, png_header_size), file.substr(png_header_size + 8, size)};
}

}  // namespace

std::string encode_png(const Tensor& pixels) {
  const Index channels = pixels.shape(2);
  const Index row = pixels.row_bytes();
  std::vector<Bytef> filtered((1 + row) * pixels.shape(0));
  for (Index y = 0; y < pixels.shape(0); ++y) {
    const std::uint8_t* from = pixels.data<std::uint8_t>() + y * row;
    Bytef* to = &filtered[y * (1 + row)];
    *to++ = 1;  // The Sub filter: each sample less the one on its left.
    for (Index i = 0; i < row; ++i) to[i] = from[i] - (i >= channels ? from[i - channels] : 0);
  }
  uLongf size = compressBound(filtered.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size, filtered.data(), filtered.size(),
                2) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
  const char colour_type = std::array<char, 4>{0, 4, 2, 6}.at(channels - 1);
  return concat(png_start,
                png_chunk("IHDR", network_order(pixels.shape(1)) + network_order(pixels.shape(0)) +
                                      std::string{8, colour_type, 0, 0, 0}),
                png_chunk("IDAT", packed), png_chunk("IEND", ""));
}

void encode_apng(std::span<const std::string> files, double fps, const Sink& sink) {
  std::vector<PngFrame> frames;
  for (const std::string& file : files) frames.push_back(png_frame(file, frames.size()));
  const PngFrame canvas = std::ranges::max(frames, {}, &PngFrame::width);
  sink(concat(canvas.header, png_chunk("acTL", network_order(frames.size()) + network_order(0))));
  // The still image must fill the canvas. If the first frame does not, it is no part of the film.
  const bool starts_with_still = frames[0].header == canvas.header;
  if (!starts_with_still) sink(png_chunk("IDAT", std::string(canvas.pixels)));
  // Screens show at most 60 frames a second, and browsers ignore a higher rate.
  const std::string delay =
      network_order(100, 2) + network_order(std::lround(100 * std::clamp(fps, 0.1, 60.0)), 2);
  const bool clears = std::ranges::any_of(
      frames, [&](const PngFrame& frame) { return frame.header != canvas.header; });
  std::uint32_t sequence = 0;
  for (const PngFrame& frame : frames) {
    if (frame.height() > canvas.height() || frame.pixel_format() != canvas.pixel_format())
      throw Error("its pictures differ in their proportions or their channels");
    sink(png_chunk("fcTL", concat(network_order(sequence++), frame.header.substr(16, 8),
                                  network_order((canvas.width() - frame.width()) / 2),
                                  network_order((canvas.height() - frame.height()) / 2), delay,
                                  network_order(clears ? 1 : 0, 1), network_order(0, 1))));
    const std::string pixels(frame.pixels);
    sink(sequence == 1 && starts_with_still
             ? png_chunk("IDAT", pixels)
             : png_chunk("fdAT", network_order(sequence++) + pixels));
  }
  sink(png_chunk("IEND", ""));
}

}  // namespace weft::formats
