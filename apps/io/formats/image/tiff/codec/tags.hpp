// The tags that describe a picture and do not say how it is stored. libtiff calls them custom.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "formats/image/tiff/codec/file.hpp"

namespace weft::formats::tiff {

/// Text and bytes are in `bytes`, without a final zero, and all other types in `numbers`.
struct Tag {
  TIFFDataType type = TIFF_ASCII;
  std::string bytes{};
  std::vector<double> numbers{};

  bool operator==(const Tag&) const = default;
};

using Tags = std::map<std::uint32_t, Tag>;

/// Empty if there is no such tag.
std::string_view bytes_of(const Tags& tags, std::uint32_t number);

/// The tags of the current directory.
Tags read_tags(const File& file);

/// Leaves out a tag whose type or count is not what its standard says.
void write_tags(Writer& file, const Tags& tags);

/// EXIF data from a directory's tags, and the EXIF and GPS directories that they point to. It is
/// empty if they say nothing of the camera, the date or the author. `is_whole` becomes false if a
/// maker's note is left out.
std::string exif_of(std::string_view content, const Tags& tags, bool& is_whole);

/// Writes the EXIF and GPS directories, and returns the tags for the picture's own directory, which
/// must come next.
Tags write_exif(Writer& file, std::string_view exif);

}  // namespace weft::formats::tiff
