// Named arrays as safetensors: a length, a JSON header, and the elements. Each array's place is
// known beforehand, so ranks can write and map their own parts.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

/// For the wholes that the arrays are parts of, which follow in their order. Attributes are texts.
std::string safetensors_header(const Data& data);

/// The header and the elements, of arrays that are whole.
void encode_safetensors(const Data& data, const Sink& sink);

/// Views of `content`, in the order of their names.
Data decode_safetensors(std::string_view content);

}  // namespace weft::formats
