// EXIF data is a small TIFF file without pixels, so libtiff can copy between it and a picture.
//
// Every directory is handled as one of GPS tags. libtiff then takes EXIF's tags in whichever type a
// camera has used, where its EXIF functions would drop them.
#include <algorithm>
#include <array>
#include <cmath>

#include "files/bytes.hpp"
#include "formats/image/tiff/codec/tags.hpp"

namespace weft::formats::tiff {
namespace {

constexpr std::array<std::uint32_t, 5> tags_of_origin{TIFFTAG_MAKE, TIFFTAG_MODEL, TIFFTAG_DATETIME,
                                                      TIFFTAG_ARTIST, TIFFTAG_COPYRIGHT};

/// No tags if the directory is damaged.
Tags read_directory(std::string_view content, toff_t offset) {
  const Reader file(content);
  TIFFCreateDirectory(file);  // Until it has had a directory, a handle cannot take tags.
  return TIFFReadGPSDirectory(file, offset) == 1 ? read_tags(file) : Tags();
}

/// Writes a directory without pixels, starts the next, and returns the written one's offset.
toff_t write_directory(Writer& file, const Tags& tags) {
  write_tags(file, tags);
  toff_t offset = 0;
  file.check(TIFFWriteCustomDirectory(file, &offset) == 1);
  TIFFFreeDirectory(file);
  TIFFCreateDirectory(file);
  return offset;
}

/// Returns the tags that point to the copies. Tags that hold offsets are left out, since they would
/// be wrong in another file.
Tags copy_subdirectories(std::string_view content, const Tags& tags, Writer& to, bool& is_whole) {
  constexpr std::uint32_t interoperability = 40965;
  Tags pointers;
  for (const std::uint32_t kind : {TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD}) {
    const auto pointer = tags.find(kind);
    if (pointer == tags.end() || pointer->second.numbers.empty()) continue;
    const double offset = pointer->second.numbers[0];
    if (std::isnan(offset) || offset <= 0 || offset >= static_cast<double>(content.size()))
      continue;
    Tags own = read_directory(content, static_cast<toff_t>(offset));
    own.erase(interoperability);
    if (own.erase(EXIFTAG_MAKERNOTE) > 0) is_whole = false;
    if (own.empty()) continue;
    TIFFFreeDirectory(to);
    TIFFCreateGPSDirectory(to);
    pointers[kind] = {TIFF_IFD8, "", {static_cast<double>(write_directory(to, own))}};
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
  const toff_t first = Bytes{exif, exif.starts_with("MM")}.number(4, 4);
  Tags tags = read_directory(exif, first);
  bool is_whole = true;
  Tags pointers = copy_subdirectories(exif, tags, file, is_whole);
  std::erase_if(tags, [](const auto& tag) {
    return tag.second.type != TIFF_ASCII || tag.first == TIFFTAG_INKNAMES;
  });
  pointers.merge(tags);
  return pointers;
}

}  // namespace weft::formats::tiff
