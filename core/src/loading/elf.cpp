#include "elf.hpp"

#include <link.h>
#include <algorithm>
#include <cstring>
#include <fstream>
#include <vector>

namespace weft {
namespace {

using Segment = ElfW(Phdr);

template <class T>
bool read_next(std::ifstream& file, T& part) {
  return static_cast<bool>(file.read(reinterpret_cast<char*>(&part), sizeof part));
}

/// A seek empties the stream's buffer, so this costs two system calls.
template <class T>
bool read_at(std::ifstream& file, std::uintmax_t offset, T& part) {
  file.seekg(static_cast<std::streamoff>(offset));
  return read_next(file, part);
}

/// None if the file is no library for this machine.
std::vector<Segment> segments_of(std::ifstream& file) {
  ElfW(Ehdr) header{};
  if (!read_at(file, 0, header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_phentsize != sizeof(Segment)) {
    return {};
  }
  std::vector<Segment> segments;
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (Segment segment{}; segments.size() < header.e_phnum && read_next(file, segment);) {
    segments.push_back(segment);
  }
  return segments;
}

}  // namespace

bool is_truncated(const std::filesystem::path& library) {
  std::error_code failure;
  const std::uintmax_t size = std::filesystem::file_size(library, failure);
  if (failure) return false;
  std::ifstream file(library, std::ios::binary);
  return std::ranges::any_of(segments_of(file), [&](const Segment& segment) {
    return segment.p_type == PT_LOAD && segment.p_offset + segment.p_filesz > size;
  });
}

// A note is a header, a name and a value. The name and the value are each padded to four bytes.
std::string build_id_of(const std::filesystem::path& library) {
  const auto padded = [](std::uintmax_t bytes) { return (bytes + 3) / 4 * 4; };
  std::ifstream file(library, std::ios::binary);
  for (const Segment& segment : segments_of(file)) {
    if (segment.p_type != PT_NOTE) continue;
    ElfW(Nhdr) note{};
    for (std::uintmax_t at = segment.p_offset;
         at < segment.p_offset + segment.p_filesz && read_at(file, at, note);
         at += padded(note.n_descsz)) {
      at += sizeof note + padded(note.n_namesz);
      if (note.n_type != NT_GNU_BUILD_ID) continue;
      std::string digits;
      unsigned char byte = 0;
      file.seekg(static_cast<std::streamoff>(at));
      for (unsigned i = 0; i < std::min(note.n_descsz, 32U) && read_next(file, byte); ++i) {
        for (const int digit : {byte / 16, byte % 16}) digits += "0123456789abcdef"[digit];
      }
      return digits;
    }
  }
  return "";
}

}  // namespace weft
