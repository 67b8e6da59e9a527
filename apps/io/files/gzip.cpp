#include "files/gzip.hpp"

#include <zlib.h>

#include <array>
#include <memory>

#include "samples/array.hpp"

namespace weft::formats {
namespace {

constexpr int gzip_window_bits = MAX_WBITS + 16;  // The 16 asks zlib for gzip's wrapper.

/// A zlib stream, which takes its input and gives its output in chunks.
struct ChunkedStream : z_stream {
  ChunkedStream() : z_stream{} {}

  /// Calls inflate() or deflate() once, and removes from `input` what that has used.
  int advance(int (*step)(z_stream*, int), int flush, std::string_view& input, const Sink& sink) {
    const std::string_view piece = input.substr(0, chunk.size());
    next_in = reinterpret_cast<const Bytef*>(piece.data());
    avail_in = piece.size();
    next_out = reinterpret_cast<Bytef*>(chunk.data());
    avail_out = chunk.size();
    const int status = step(this, flush);
    input.remove_prefix(piece.size() - avail_in);
    sink({chunk.data(), chunk.size() - avail_out});
    return status;
  }

  std::array<char, 1 << 16> chunk{};
};

}  // namespace

std::string gunzip(std::string_view packed) {
  ChunkedStream stream;
  if (inflateInit2(&stream, gzip_window_bits) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  std::string content;
  content.reserve(packed.size());
  const Sink append = [&](std::string_view piece) {
    if (const std::size_t size = content.size() + piece.size(); size > content.capacity()) {
      require_memory(static_cast<Index>(2 * size));
      content.reserve(2 * size);
    }
    content += piece;
  };
  for (int status = Z_OK; status != Z_STREAM_END;) {
    status = stream.advance(inflate, Z_NO_FLUSH, packed, append);
    if (status == Z_BUF_ERROR) throw Truncated();
    if (status != Z_OK && status != Z_STREAM_END)
      throw Error("it is damaged; copy or save it again");
    // One gzip stream may follow another.
    if (status == Z_STREAM_END && packed.starts_with(gzip_signature))
      status = inflateReset(&stream);
  }
  return content;
}

Source gzipped(Source content) {
  return [content = std::move(content)](const Sink& sink) {
    constexpr int memory_level = 8;  // zlib's default.
    ChunkedStream stream;
    // On measured samples, higher levels take several times as long and gain little.
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_window_bits, memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK)
      throw std::bad_alloc();
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, deflateEnd);
    content([&](std::string_view piece) {
      while (!piece.empty()) stream.advance(deflate, Z_NO_FLUSH, piece, sink);
    });
    std::string_view nothing;
    for (int status = Z_OK; status == Z_OK;)
      status = stream.advance(deflate, Z_FINISH, nothing, sink);
  };
}

}  // namespace weft::formats
