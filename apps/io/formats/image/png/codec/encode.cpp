#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "formats/image/png/codec/chunks.hpp"
#include "formats/image/png/codec/module.hpp"
#include "samples/parallel.hpp"

namespace weft::formats {
namespace {

using Byte = std::uint8_t;

void filter_row(const Byte* row, Index size, Index step, Byte* __restrict to) {
  *to++ = 1;
  for (Index i = 0; i < step; ++i) to[i] = row[i];
  for (Index i = step; i < size; ++i) to[i] = row[i] - row[i - step];
}

std::string deflate_strip(std::vector<Byte>& filtered, bool is_last) {
  std::vector<Byte> tables(ISAL_DEF_LVL1_DEFAULT);
  std::string packed(filtered.size() + filtered.size() / 1000 + 64, '\0');
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  stream->flush = is_last ? NO_FLUSH : FULL_FLUSH;
  stream->end_of_stream = is_last ? 1 : 0;
  stream->next_in = filtered.data();
  stream->avail_in = filtered.size();
  stream->next_out = reinterpret_cast<Byte*>(packed.data());
  stream->avail_out = packed.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw Error("ISA-L could not compress it");
  return packed.substr(0, stream->total_out);
}

}  // namespace

std::string write_png(const Image& image, std::string_view /*extension*/,
                      const FileOptions& options) {
  const Tensor& pixels = image.tensor;
  const Index rows = pixels.shape(0);
  const Index size = pixels.row_bytes();
  const Index strip_rows = std::max<Index>((1 << 18) / size, 1);
  const Index strips = (rows + strip_rows - 1) / strip_rows;
  std::vector<std::string> pieces(strips);
  std::vector<std::pair<uLong, Index>> sums(strips);
  in_parallel(strips, options.threads, [&](Index strip) {
    const Index count = std::min(strip_rows, rows - strip * strip_rows);
    std::vector<Byte> filtered(count * (size + 1));
    for (Index y = 0; y < count; ++y) {
      Byte* to = &filtered[y * (size + 1)];
      filter_row(reinterpret_cast<const Byte*>(pixels.bytes()) + (strip * strip_rows + y) * size,
                 size, size / pixels.shape(1), to);
      if (pixels.dtype().bits == 16)
        for (Index i = 1; i < size; i += 2) std::swap(to[i], to[i + 1]);
    }
    sums[strip] = {isal_adler32(1, filtered.data(), filtered.size()), filtered.size()};
    pieces[strip] = deflate_strip(filtered, strip + 1 == strips);
  });
  uLong checksum = 1;
  for (const auto& [sum, length] : sums) checksum = adler32_combine(checksum, sum, length);
  pieces.front().insert(0, "\x78\x01");
  pieces.back() += big_endian(checksum);

  const char colour_type = std::array<char, 4>{0, 4, 2, 6}.at(pixels.shape(2) - 1);
  std::string file = concat(
      png_signature,
      chunk("IHDR", concat(big_endian(pixels.shape(1)), big_endian(rows),
                           big_endian(pixels.dtype().bits, 1), colour_type, big_endian(0, 3))),
      ancillary_chunks(image));
  add_chunk(file, "IDAT", pieces);
  file += chunk("IEND", "");
  return file;
}

}  // namespace weft::formats
