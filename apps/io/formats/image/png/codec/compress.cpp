#include "formats/image/png/codec/compress.hpp"

#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>

#include "formats/image/png/codec/chunks.hpp"
#include "samples/parallel.hpp"

namespace weft::formats {
namespace {

using Sample = std::uint8_t;

enum class Filter : std::uint8_t { sub = 1, up, average, paeth };

/// In 16 bits, so that the compiler puts many samples in a vector.
Sample paeth(std::int16_t left, std::int16_t up, std::int16_t corner) {
  const auto distance = [](std::int16_t step) { return std::max<std::int16_t>(step, -step); };
  const auto to_left = distance(up - corner);
  const auto to_up = distance(left - corner);
  const auto to_corner = distance(left + up - 2 * corner);
  return to_left <= to_up && to_left <= to_corner ? left : to_up <= to_corner ? up : corner;
}

/// Writes each byte less its prediction from the pixel on its left and the row above.
void filter_row(Filter filter, const Sample* row, const Sample* above, Index size, Index pixel,
                Sample* __restrict to) {
  const auto subtract = [=](auto predict) {
    for (Index i = 0; i < pixel; ++i) to[i] = row[i] - predict(0, above[i], 0);
    for (Index i = pixel; i < size; ++i)
      to[i] = row[i] - predict(row[i - pixel], above[i], above[i - pixel]);
  };
  switch (filter) {
    case Filter::sub:
      return subtract([](Sample left, Sample, Sample) { return left; });
    case Filter::up:
      return subtract([](Sample, Sample up, Sample) { return up; });
    case Filter::average:
      return subtract([](Sample left, Sample up, Sample) { return (left + up) / 2; });
    case Filter::paeth:
      return subtract(
          [](Sample left, Sample up, Sample corner) { return paeth(left, up, corner); });
  }
}

/// The filter that leaves the smallest differences, as the PNG standard suggests.
Filter best_filter(const Sample* row, const Sample* above, Index size, Index pixel,
                   Sample* scratch) {
  using enum Filter;
  return std::ranges::min({sub, up, average, paeth}, {}, [&](Filter filter) {
    filter_row(filter, row, above, size, pixel, scratch);
    int sum = 0;
    for (Index i = 0; i < size; ++i) sum += std::abs((scratch[i] ^ 0x80) - 0x80);
    return sum;
  });
}

/// Each row becomes the number of its filter, and then its differences.
std::vector<Sample> filtered_rows(const Tensor& pixels, Index first, Index count) {
  const Index size = pixels.row_bytes();
  const Index pixel = size / pixels.shape(1);
  const bool swaps = pixels.dtype().bits == 16 && std::endian::native == std::endian::little;
  const std::vector<Sample> zeros(first == 0 ? size : 0);
  std::vector<Sample> filtered(count * (1 + size));
  Filter filter = Filter::sub;
  for (Index y = first; y < first + count; ++y) {
    const Sample* row = reinterpret_cast<const Sample*>(pixels.bytes()) + y * size;
    const Sample* above = y == 0 ? zeros.data() : row - size;
    Sample* to = &filtered[(y - first) * (1 + size) + 1];
    // A choice costs four times as much as the filter, and suits the next rows too.
    if (y <= 1 || (y - first) % 4 == 0) filter = best_filter(row, above, size, pixel, to);
    to[-1] = static_cast<Sample>(filter);
    filter_row(filter, row, above, size, pixel, to);
    for (Index i = 0; swaps && i < size; i += 2) std::swap(to[i], to[i + 1]);
  }
  return filtered;
}

/// Compresses by looking only for runs. In a photo, the short matches of a wider window take more
/// bits than they save.
std::string deflated_by_isal(std::span<Sample> bytes, bool is_last) {
  const std::size_t room = bytes.size() + bytes.size() / 1000 + 64;
  std::vector<Sample> memory(ISAL_DEF_LVL1_DEFAULT + room);
  Sample* packed = &memory[ISAL_DEF_LVL1_DEFAULT];
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->hist_bits = 1;
  stream->level_buf = memory.data();
  stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  stream->flush = is_last ? NO_FLUSH : FULL_FLUSH;
  stream->end_of_stream = is_last ? 1 : 0;
  stream->next_in = bytes.data();
  stream->avail_in = bytes.size();
  stream->next_out = packed;
  stream->avail_out = room;
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw Error("ISA-L could not compress it");
  return {reinterpret_cast<const char*>(packed), stream->total_out};
}

/// On flat areas zlib is quick too, and writes half as much. Keeps whichever is smaller.
void improve_with_zlib(std::span<Sample> bytes, bool is_last, std::string& packed) {
  std::string other(packed.size(), '\0');
  z_stream stream{};
  if (deflateInit2(&stream, 1, Z_DEFLATED, -MAX_WBITS, 8, Z_RLE) != Z_OK) throw std::bad_alloc();
  stream.next_in = bytes.data();
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(other.data());
  stream.avail_out = other.size();
  deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  deflateEnd(&stream);
  if (stream.avail_out > 0) packed = other.substr(0, stream.total_out);
}

}  // namespace

std::vector<std::string> compressed_strips(const Tensor& pixels, int threads) {
  constexpr Index strip_bytes = 1 << 18;
  constexpr std::size_t flat_ratio = 16;
  const Index rows = pixels.shape(0);
  const Index strip_rows = std::max<Index>(strip_bytes / pixels.row_bytes(), 1);
  const Index count = ceil_div(rows, strip_rows);
  std::vector<std::string> strips(count);
  std::vector<std::pair<uLong, Index>> checksums(count);  // Each with the bytes that it covers.
  in_parallel(count, threads, [&](Index i) {
    std::vector<Sample> bytes =
        filtered_rows(pixels, i * strip_rows, std::min(strip_rows, rows - i * strip_rows));
    checksums[i] = {isal_adler32(1, bytes.data(), bytes.size()), bytes.size()};
    strips[i] = deflated_by_isal(bytes, i + 1 == count);
    if (flat_ratio * strips[i].size() < bytes.size())
      improve_with_zlib(bytes, i + 1 == count, strips[i]);
  });
  uLong whole = 1;
  for (const auto& [checksum, size] : checksums) whole = adler32_combine(whole, checksum, size);
  strips.front().insert(0, "\x78\x01");  // The header of a zlib stream.
  strips.back() += big_endian(whole);
  return strips;
}

}  // namespace weft::formats
