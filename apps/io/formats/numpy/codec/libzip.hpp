// What the reader and the writer of ZIP archives share. libzip is given memory, and never a path.
#pragma once

#include <zip.h>

#include "formats/numpy/zip.hpp"

namespace weft::formats {

using ZipArchive = std::unique_ptr<zip_t, void (*)(zip_t*)>;

/// Takes over the source, which is null if libzip could not allocate it.
ZipArchive open_zip(zip_source_t* source, int flags);

/// Throws the Error for one of libzip's codes.
[[noreturn]] void refuse_zip(int code);

/// Throws the archive's last error, unless the call has succeeded.
inline void check_zip(zip_t* archive, bool has_succeeded) {
  if (!has_succeeded) refuse_zip(zip_error_code_zip(zip_get_error(archive)));
}

std::vector<ZipEntry> read_zip(std::string_view archive, int threads);
void write_zip(const std::vector<NewZipEntry>& entries, const Sink& sink);

}  // namespace weft::formats
