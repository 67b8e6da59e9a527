#include "formats/numpy/zip.hpp"

#include <zlib.h>

#include <array>

namespace weft::formats {
namespace {

constexpr std::string_view entry_mark = "PK\3\4";
constexpr std::string_view directory_mark = "PK\1\2";
constexpr std::string_view end_mark = "PK\5\6";
constexpr std::string_view end64_mark = "PK\6\6";
constexpr std::string_view locator_mark = "PK\6\7";

constexpr std::size_t stored = 0;
constexpr std::size_t deflated = 8;
constexpr std::size_t zip64_field = 1;
constexpr std::size_t see_zip64 = 0xFFFFFFFF;

[[noreturn]] void refuse_damage() { throw Error("it is damaged; copy or save it again"); }

std::size_t add_to_checksum(std::size_t checksum, std::string_view bytes) {
  return crc32_z(checksum, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

/// `window_bits` tells zlib which wrapper to expect.
void inflate_all(std::string_view packed, int window_bits, const Sink& sink) {
  z_stream stream{};
  if (inflateInit2(&stream, window_bits) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  std::array<char, 1 << 16> chunk{};
  for (int status = Z_OK; status != Z_STREAM_END;) {
    const std::string_view piece = packed.substr(0, chunk.size());
    stream.next_in = reinterpret_cast<const Bytef*>(piece.data());
    stream.avail_in = piece.size();
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) throw Truncated();
    if (status != Z_OK && status != Z_STREAM_END) refuse_damage();
    packed.remove_prefix(piece.size() - stream.avail_in);
    sink({chunk.data(), chunk.size() - stream.avail_out});
    // One gzip stream may follow another.
    if (status == Z_STREAM_END && packed.starts_with("\x1F\x8B")) status = inflateReset(&stream);
  }
}

/// Replaces the numbers of a directory record that did not fit 32 bits with those in its ZIP64
/// field.
void widen(const Bytes& fields, std::initializer_list<std::size_t*> numbers) {
  for (std::size_t at = 0; at + 4 <= fields.all.size(); at += 4 + fields.number(at + 2, 2)) {
    if (fields.number(at, 2) != zip64_field) continue;
    for (std::size_t next = at + 4; std::size_t* number : numbers) {
      if (*number == see_zip64) *number = fields.number(std::exchange(next, next + 8), 8);
    }
  }
}

/// The archive's last records say where its directory is.
Bytes directory_of(const Bytes& bytes) {
  constexpr std::size_t locator_size = 20;
  const std::size_t end = bytes.all.rfind(end_mark, bytes.all.size() - 22);
  if (end == std::string_view::npos) throw Truncated();
  if (end < locator_size || bytes.text(end - locator_size, 4) != locator_mark) {
    return {bytes.text(bytes.number(end + 16, 4), bytes.number(end + 12, 4)), false};
  }
  const std::size_t end64 = bytes.number(end - locator_size + 8, 8);
  if (bytes.text(end64, 4) != end64_mark) refuse_damage();
  return {bytes.text(bytes.number(end64 + 48, 8), bytes.number(end64 + 40, 8)), false};
}

}  // namespace

std::vector<ZipEntry> list_zip(std::string_view archive) {
  constexpr std::size_t best_ratio = 1032;  // The most that deflate can compress.
  const Bytes bytes{archive, false};
  const Bytes directory = directory_of(bytes);
  std::vector<ZipEntry> entries;
  std::size_t all_packed = 0;
  Index all_inflated = 0;
  for (std::size_t at = 0; at < directory.all.size();) {
    if (directory.text(at, 4) != directory_mark) refuse_damage();
    const bool is_encrypted = directory.number(at + 8, 2) % 2 != 0;
    const std::size_t method = directory.number(at + 10, 2);
    if (is_encrypted || (method != stored && method != deflated)) {
      throw Error("it is encrypted, or not compressed as NumPy does it; save it with numpy.savez");
    }
    std::size_t packed_size = directory.number(at + 20, 4);
    std::size_t size = directory.number(at + 24, 4);
    std::size_t start = directory.number(at + 42, 4);
    const std::string_view name = directory.text(at + 46, directory.number(at + 28, 2));
    const std::string_view fields =
        directory.text(at + 46 + name.size(), directory.number(at + 30, 2));
    widen({fields, false}, {&size, &packed_size, &start});

    if (bytes.text(start, 4) != entry_mark || bytes.text(start + 30, name.size()) != name) {
      refuse_damage();
    }
    start += 30 + name.size() + bytes.number(start + 28, 2);
    entries.push_back(
        {name, bytes.text(start, packed_size), size, method, directory.number(at + 16, 4)});
    all_packed += packed_size;  // More than the archive if entries overlap, as in a ZIP bomb.
    if (all_packed > archive.size() || size / best_ratio > packed_size) refuse_damage();
    if (method == deflated) all_inflated += static_cast<Index>(size);
    at += 46 + name.size() + fields.size() + directory.number(at + 32, 2);
  }
  require_memory(all_inflated);
  return entries;
}

std::string_view extract(const ZipEntry& entry, OwnedData& owner) {
  std::string_view content = entry.packed;
  if (entry.method == deflated) {
    char* buffer = chars_of(owner.allocate(dtype_of<char>(), {static_cast<Index>(entry.size)}));
    std::size_t filled = 0;
    inflate_all(entry.packed, -MAX_WBITS, [&](std::string_view piece) {
      if (piece.size() > entry.size - filled) refuse_damage();
      filled += piece.copy(buffer + filled, piece.size());
    });
    content = {buffer, filled};
  }
  if (content.size() != entry.size || add_to_checksum(0, content) != entry.checksum) {
    throw Error("it is damaged, as its checksum shows; copy or save it again");
  }
  return content;
}

std::string gunzip(std::string_view packed) {
  constexpr int gzip_wrapper = 16;
  std::string content;
  inflate_all(packed, MAX_WBITS + gzip_wrapper, [&](std::string_view piece) {
    if (const std::size_t size = content.size() + piece.size(); size > content.capacity()) {
      require_memory(static_cast<Index>(2 * size));
      content.reserve(2 * size);
    }
    content += piece;
  });
  return content;
}

// Sizes and offsets always go into ZIP64 fields, so that large archives need no separate code.
void ZipWriter::add(std::string_view name, const Source& content) {
  std::size_t size = 0;
  std::size_t checksum = 0;
  content([&](std::string_view piece) {
    size += piece.size();
    checksum = add_to_checksum(checksum, piece);
  });

  const auto le = little_endian;
  constexpr std::size_t version = 45;
  constexpr std::size_t utf8_names = 0x800;
  constexpr std::size_t first_of_1980 = 0x21;
  constexpr std::size_t padding_field = 0xD935;
  const std::string common =
      concat(le(version, 2), le(utf8_names, 2), le(stored, 2), le(0, 2), le(first_of_1980, 2),
             le(checksum, 4), le(see_zip64, 4), le(see_zip64, 4), le(name.size(), 2));
  directory_ += concat(directory_mark, le(version, 2), common, le(28, 2), le(0, 6), le(0, 4),
                       le(see_zip64, 4), name, le(zip64_field, 2), le(24, 2), le(size, 8),
                       le(size, 8), le(written_, 8));

  const std::size_t padding = 63 - (written_ + 30 + name.size() + 26 + 63) % 64;
  const std::string header = concat(
      entry_mark, common, le(26 + padding, 2), name, le(zip64_field, 2), le(16, 2), le(size, 8),
      le(size, 8), le(padding_field, 2), le(2 + padding, 2), le(64, 2), std::string(padding, '\0'));
  sink_(header);
  content(sink_);
  written_ += header.size() + size;
  ++entries_;
}

void ZipWriter::finish() const {
  const auto le = little_endian;
  sink_(directory_);
  sink_(concat(end64_mark, le(44, 8), le(45, 2), le(45, 2), le(0, 8), le(entries_, 8),
               le(entries_, 8), le(directory_.size(), 8), le(written_, 8)));
  sink_(concat(locator_mark, le(0, 4), le(written_ + directory_.size(), 8), le(1, 4)));
  sink_(concat(end_mark, le(0, 4), le(0xFFFF, 2), le(0xFFFF, 2), le(see_zip64, 4), le(see_zip64, 4),
               le(0, 2)));
}

}  // namespace weft::formats
