// The chunks of a PNG file, and the metadata in them. The attribute `png` lists the chunks that a
// new PNG takes over unchanged, each as its type and content in hexadecimal.
#pragma once

#include "image/image.hpp"

namespace weft::formats {

inline constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";
inline constexpr std::size_t chunk_frame = 12;  // A length, a type and a checksum.

/// Appends a chunk, with its length and checksum. Its content is the pieces, one after another.
void add_chunk(std::string& file, std::string_view type, std::span<const std::string> pieces);

std::string chunk(std::string_view type, const std::string& content);

/// Puts what an ancillary chunk says into the image, or adds it to those that are `copied`. A
/// malformed one is left out.
void read_ancillary_chunk(std::string_view type, std::string_view content, Image& image,
                          Value::List& copied);

/// The profile for the colour space that the `copied` chunks describe.
std::string profile_from_chunks(const Value::List& copied);

/// The chunks that go between the header and the pixels.
std::string ancillary_chunks(const Image& image);

}  // namespace weft::formats
