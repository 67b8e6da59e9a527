// Named arrays as safetensors: a length, a JSON header, and the elements. Each array's place is
// known beforehand, so ranks can write and map their own parts.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

/// The header for the whole arrays that `data` holds parts of. The attributes must be texts.
std::string safetensors_header(const Data& data);

/// Writes the header and the elements of whole arrays.
void encode_safetensors(const Data& data, const Sink& sink);

/// Returns the arrays, sorted by name. They are views of `content`, unless their elements have to
/// be converted or aligned.
OwnedData decode_safetensors(std::string_view content);

}  // namespace weft::formats
