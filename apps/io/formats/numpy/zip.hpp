// The functions of the libzip module.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

struct ZipEntry {
  std::string name;
  std::string_view content;             ///< A view of the archive, unless the entry is compressed.
  std::shared_ptr<const void> owner{};  ///< Of a compressed entry's content.
};

/// An entry that is to hold `header`, and then the elements in row-major order.
struct NewZipEntry {
  std::string name;
  std::string header;
  Tensor elements{};
};

struct ZipCodec {
  /// The files in an archive, with their checksums verified. Throws Error if the archive is
  /// damaged, or its entries would not fit in memory.
  std::vector<ZipEntry> (*read)(std::string_view archive, int threads);

  /// Stores the entries uncompressed, each at a multiple of 64 bytes, so that a reader can map
  /// them.
  void (*write)(const std::vector<NewZipEntry>& entries, const Sink& sink);
};

}  // namespace weft::formats
