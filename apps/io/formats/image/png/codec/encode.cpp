#include <algorithm>

#include "formats/image/png/codec/chunks.hpp"
#include "formats/image/png/codec/compress.hpp"
#include "formats/image/png/codec/module.hpp"

namespace weft::formats {

std::string write_png(const Image& image, std::string_view /*extension*/,
                      const FileOptions& options) {
  const Tensor& pixels = image.tensor;
  if (pixels.size() == 0 || std::max(pixels.shape(0), pixels.shape(1)) > 1 << 20)
    throw InputError("a picture has from 1 to 2^20 pixels on a side; use .npy");
  const char colour_type = std::array<char, 4>{0, 4, 2, 6}.at(pixels.shape(2) - 1);
  const std::string header =
      concat(big_endian(pixels.shape(1)), big_endian(pixels.shape(0)),
             big_endian(pixels.dtype().bits, 1), colour_type, big_endian(0, 3));
  std::string file = concat(png_signature, chunk("IHDR", header), ancillary_chunks(image));

  const std::vector<std::string> strips = compressed_strips(pixels, options.threads);
  constexpr std::size_t chunk_size = 1 << 30;  // A chunk must be less than twice that.
  for (auto first = strips.begin(), last = first; first != strips.end(); first = last) {
    std::size_t size = 0;
    while (last != strips.end() && size < chunk_size) size += last++->size();
    file.reserve(file.size() + size + 2 * chunk_frame);
    add_chunk(file, "IDAT", {first, last});
  }
  file += chunk("IEND", "");
  return file;
}

}  // namespace weft::formats
