// EXIF data is a small TIFF file without pixels, so libtiff can copy between it and a picture.
#include <algorithm>
#include <array>

#include "files/bytes.hpp"
#include "formats/image/tiff/codec/tags.hpp"

namespace weft::formats::tiff {
namespace {

struct Subdirectory {
  std::uint32_t pointer;
  int (*read)(TIFF*, toff_t);
  int (*create)(TIFF*);
};

constexpr std::array subdirectories{
    Subdirectory{TIFFTAG_EXIFIFD, TIFFReadEXIFDirectory, TIFFCreateEXIFDirectory},
    Subdirectory{TIFFTAG_GPSIFD, TIFFReadGPSDirectory, TIFFCreateGPSDirectory}};

constexpr std::array<std::uint32_t, 5> tags_of_origin{TIFFTAG_MAKE, TIFFTAG_MODEL, TIFFTAG_DATETIME,
                                                      TIFFTAG_ARTIST, TIFFTAG_COPYRIGHT};

/// Writes a directory without pixels, starts the next, and returns the written one's offset.
toff_t write_directory(Writer& file, const Tags& tags) {
  write_tags(file, tags);
  toff_t offset = 0;
  file.check(TIFFWriteCustomDirectory(file, &offset) == 1);
  TIFFFreeDirectory(file);
  TIFFCreateDirectory(file);
  return offset;
}

/// Returns the tags that point to the copies. A damaged directory is left out. So are the tags that
/// hold offsets, which would be wrong in another file.
Tags copy_subdirectories(std::string_view content, const Tags& tags, Writer& to, bool& is_whole) {
  constexpr std::uint32_t interoperability = 40965;
  Tags pointers;
  for (const Subdirectory& kind : subdirectories) {
    const auto pointer = tags.find(kind.pointer);
    if (pointer == tags.end() || pointer->second.numbers.empty()) continue;
    const double offset = pointer->second.numbers[0];
    const Reader from(content);
    if (!(offset > 0 && offset < static_cast<double>(content.size())) ||
        kind.read(from, static_cast<toff_t>(offset)) != 1) {
      continue;
    }
    Tags own = read_tags(from);
    own.erase(interoperability);
    if (own.erase(EXIFTAG_MAKERNOTE) > 0) is_whole = false;
    if (own.empty()) continue;
    TIFFFreeDirectory(to);
    kind.create(to);
    pointers[kind.pointer] = {TIFF_IFD8, "", {static_cast<double>(write_directory(to, own))}};
  }
  return pointers;
}

}  // namespace

std::string exif_of(std::string_view content, const Tags& tags, bool& is_whole) {
  Writer file;
  Tags first = copy_subdirectories(content, tags, file, is_whole);
  for (const std::uint32_t number : tags_of_origin) {
    if (!bytes_of(tags, number).empty()) first[number] = tags.at(number);
  }
  if (first.empty()) return "";
  constexpr std::size_t longest_text = 2000;  // A JPEG has room for 64 KiB of EXIF data.
  for (const std::uint32_t number : {TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_SOFTWARE}) {
    const std::string_view text = bytes_of(tags, number);
    if (!text.empty() && text.size() <= longest_text) first[number] = tags.at(number);
  }
  const toff_t offset = write_directory(file, first);
  return std::string(file.content()).replace(4, 4, little_endian(offset, 4));
}

Tags write_exif(Writer& file, std::string_view exif) {
  if (exif.empty()) return {};
  const Reader from(exif);
  if (TIFFReadEXIFDirectory(from, from.first_directory()) != 1) return {};
  Tags tags = read_tags(from);
  bool is_whole = true;
  Tags pointers = copy_subdirectories(exif, tags, file, is_whole);
  std::erase_if(tags, [](const auto& tag) {
    return tag.second.type != TIFF_ASCII || tag.first == TIFFTAG_INKNAMES;
  });
  pointers.merge(tags);
  return pointers;
}

}  // namespace weft::formats::tiff
