// The part of ZIP that NumPy uses, and gzip.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

struct ZipEntry {
  std::string_view name;
  std::string_view packed;
  std::size_t size, method, checksum;
};

/// Throws Error if the archive is damaged, or its entries would not fit in memory.
std::vector<ZipEntry> list_zip(std::string_view archive);

/// The entry's checked content, which lies in the archive or else in `owner`.
std::string_view extract(const ZipEntry& entry, OwnedData& owner);

std::string gunzip(std::string_view packed);

/// Stores entries as they are, each at a multiple of 64 bytes, so that a reader can map them.
class ZipWriter {
 public:
  explicit ZipWriter(Sink sink) : sink_(std::move(sink)) {}

  /// `content` is called twice, since its size and checksum come first.
  void add(std::string_view name, const Source& content);
  void finish() const;

 private:
  Sink sink_;
  std::string directory_;
  std::size_t written_ = 0, entries_ = 0;
};

}  // namespace weft::formats
