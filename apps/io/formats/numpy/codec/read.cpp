#include <zlib.h>

#include "formats/numpy/codec/libzip.hpp"
#include "samples/parallel.hpp"

namespace weft::formats {
namespace {

class ZipReader {
 public:
  explicit ZipReader(std::string_view bytes)
      : bytes_(bytes),
        source_(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr)),
        archive_(open_zip(source_, ZIP_RDONLY)) {}

  /// The entries that are not folders.
  [[nodiscard]] std::vector<zip_stat_t> list() const {
    std::vector<zip_stat_t> files(zip_get_num_entries(archive_.get(), 0));
    std::size_t bytes_left = bytes_.size();
    Index all_unpacked = 0;
    for (std::size_t i = 0; zip_stat_t & file : files) {
      check_zip(archive_.get(), zip_stat_index(archive_.get(), i++, 0, &file) == 0);
      // Entries that need more than the archive's bytes overlap, as in a ZIP bomb.
      if (file.comp_size > bytes_left) refuse_zip(ZIP_ER_INCONS);
      bytes_left -= file.comp_size;
      if (file.comp_method == ZIP_CM_STORE) continue;
      all_unpacked = byte_count(dtype_of<char>(), {static_cast<Index>(file.size)}) + all_unpacked;
      if (all_unpacked > Index{1} << 60) refuse_zip(ZIP_ER_INCONS);
    }
    require_memory(all_unpacked);
    std::erase_if(files, [](const zip_stat_t& file) {
      return file.size == 0 && std::string_view(file.name).ends_with('/');
    });
    return files;
  }

  /// libzip does not say where a stored entry starts, but its source does once a byte has been
  /// read.
  [[nodiscard]] ZipEntry map(const zip_stat_t& file) const {
    char first = 0;
    const OpenEntry entry = open(file);
    if (read(entry, &first, 1) == 0) return {file.name, ""};
    return {file.name, Bytes{bytes_}.text(zip_source_tell(source_) - 1, file.size)};
  }

  [[nodiscard]] ZipEntry unpack(const zip_stat_t& file) const {
    OwnedData owner;
    char* buffer = chars_of(owner.allocate(dtype_of<char>(), {static_cast<Index>(file.size) + 1}));
    // Asking for a byte more makes libzip reach the end, where it verifies the checksum.
    if (read(open(file), buffer, file.size + 1) != file.size) refuse_zip(ZIP_ER_INCONS);
    return {file.name, {buffer, file.size}, owner.memory.front()};
  }

 private:
  using OpenEntry = std::unique_ptr<zip_file_t, int (*)(zip_file_t*)>;

  [[nodiscard]] OpenEntry open(const zip_stat_t& file) const {
    OpenEntry entry(zip_fopen_index(archive_.get(), file.index, 0), zip_fclose);
    check_zip(archive_.get(), entry != nullptr);
    return entry;
  }

  /// Returns fewer bytes than asked for only at the entry's end.
  static std::size_t read(const OpenEntry& entry, char* to, std::size_t size) {
    constexpr std::size_t most = 1 << 30;  // zlib counts in 32 bits.
    std::size_t done = 0;
    while (done < size) {
      const zip_int64_t count = zip_fread(entry.get(), to + done, std::min(size - done, most));
      if (count < 0) refuse_zip(zip_error_code_zip(zip_file_get_error(entry.get())));
      if (count == 0) break;
      done += count;
    }
    return done;
  }

  std::string_view bytes_;
  zip_source_t* source_;  // The archive owns it.
  ZipArchive archive_;
};

}  // namespace

std::vector<ZipEntry> read_zip(std::string_view archive, int threads) {
  constexpr std::size_t bytes_for_threads = 4 << 20;
  const ZipReader reader(archive);
  const std::vector<zip_stat_t> files = reader.list();
  std::vector<ZipEntry> entries;
  entries.reserve(files.size());
  for (const zip_stat_t& file : files)
    entries.push_back(file.comp_method == ZIP_CM_STORE ? reader.map(file) : reader.unpack(file));
  in_parallel(std::ssize(files), archive.size() < bytes_for_threads ? 1 : threads, [&](Index i) {
    const std::string_view content = entries[i].content;
    const auto* first = reinterpret_cast<const Bytef*>(content.data());
    if (!entries[i].owner && crc32_z(0, first, content.size()) != files[i].crc)
      refuse_zip(ZIP_ER_CRC);
  });
  return entries;
}

}  // namespace weft::formats
