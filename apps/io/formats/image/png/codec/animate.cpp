// Joins PNG files into an animated one. Their pixels are copied as they are compressed.
#include <algorithm>
#include <cmath>

#include "formats/image/png/codec/chunks.hpp"
#include "formats/image/png/codec/module.hpp"

namespace weft::formats {
namespace {

// A frame is the signature, and the chunks IHDR, IDAT and IEND.
constexpr std::size_t png_header_size = png_signature.size() + chunk_frame + 13;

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
      file.substr(png_header_size, 8) != big_endian(size) + "IDAT")
    throw Error(
        concat("its picture ", number, " has been changed by another program; delete that"));
  return {file.substr(0, png_header_size), file.substr(png_header_size + 8, size)};
}

}  // namespace

void animate_png(std::span<const std::string> files, double fps, const Sink& sink) {
  std::vector<PngFrame> frames;
  for (const std::string& file : files) frames.push_back(png_frame(file, frames.size()));
  const PngFrame canvas = std::ranges::max(frames, {}, &PngFrame::width);
  sink(concat(canvas.header, chunk("acTL", big_endian(frames.size()) + big_endian(0))));
  // The still image must fill the canvas. If the first frame does not, it is no part of the film.
  const bool starts_with_still = frames[0].header == canvas.header;
  if (!starts_with_still) sink(chunk("IDAT", std::string(canvas.pixels)));
  // Screens show at most 60 frames a second, and browsers ignore a higher rate.
  const std::string delay =
      big_endian(100, 2) + big_endian(std::lround(100 * std::clamp(fps, 0.1, 60.0)), 2);
  const bool clears = std::ranges::any_of(
      frames, [&](const PngFrame& frame) { return frame.header != canvas.header; });
  std::uint32_t sequence = 0;
  for (const PngFrame& frame : frames) {
    if (frame.height() > canvas.height() || frame.pixel_format() != canvas.pixel_format())
      throw Error("its pictures differ in their proportions or their channels");
    sink(chunk("fcTL", concat(big_endian(sequence++), frame.header.substr(16, 8),
                              big_endian((canvas.width() - frame.width()) / 2),
                              big_endian((canvas.height() - frame.height()) / 2), delay,
                              big_endian(clears ? 1 : 0, 1), big_endian(0, 1))));
    const std::string pixels(frame.pixels);
    sink(sequence == 1 && starts_with_still ? chunk("IDAT", pixels)
                                            : chunk("fdAT", big_endian(sequence++) + pixels));
  }
  sink(chunk("IEND", ""));
}

}  // namespace weft::formats
