#include "formats/png.hpp"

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

/// The content of the one IDAT, or nothing if the file is not a frame with that header.
std::string pixels_in(const std::string& file, const std::string& header) {
  if (file.size() <= png_header_size + 2 * chunk_frame || !file.starts_with(header)) return "";
  const std::size_t size = file.size() - png_header_size - 2 * chunk_frame;
  return file.substr(png_header_size, 8) == network_order(size) + "IDAT"
             ? file.substr(png_header_size + 8, size)
             : "";
}

}  // namespace

std::string encode_png(const Tensor& pixels) {
  const Index channels = pixels.shape(2);
  const Index row = pixels.row_bytes();
  std::vector<Bytef> filtered((1 + row) * pixels.shape(0));
  for (Index y = 0; y < pixels.shape(0); ++y) {
    const std::uint8_t* from = pixels.data<std::uint8_t>() + y * row;
    Bytef* to = &filtered[y * (1 + row)];
    *to++ = 1;  // Each sample less the one on its left.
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

void encode_apng(std::span<const std::string> frames, double fps, const Sink& sink) {
  const std::string header = frames.back().substr(0, png_header_size);
  const auto count = std::ranges::count_if(
      frames, [&](const std::string& frame) { return !pixels_in(frame, header).empty(); });
  sink(header + png_chunk("acTL", network_order(count) + network_order(0)));
  // No screen shows more than this, and browsers make up their own speed for what asks it.
  const std::string delay =
      network_order(100, 2) + network_order(std::lround(100 * std::clamp(fps, 0.1, 60.0)), 2);
  std::uint32_t sequence = 0;
  for (const std::string& frame : frames) {
    const std::string pixels = pixels_in(frame, header);
    if (pixels.empty()) continue;
    sink(png_chunk("fcTL", concat(network_order(sequence++), header.substr(16, 8),
                                  network_order(0, 8), delay, network_order(0, 2))));
    sink(sequence == 1 ? png_chunk("IDAT", pixels)
                       : png_chunk("fdAT", network_order(sequence++) + pixels));
  }
  sink(png_chunk("IEND", ""));
}

}  // namespace weft::formats
