// NumPy's files: .npy holds one array, and .npz is a ZIP archive of them.
#pragma once

#include <optional>

#include "samples/array.hpp"

namespace weft::formats {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// A view of `content`, unless the elements have to be converted or aligned.
OwnedData decode_npy(std::string_view content);

/// Reads a single string, as numpy.array("text") is saved. Returns nothing if the file holds
/// anything else.
std::optional<std::string> decode_npy_text(std::string_view content);

/// The bytes before the elements, which follow in row-major order.
std::string npy_header(weft_dtype dtype, const std::vector<Index>& shape);

void encode_npy(const Tensor& tensor, const Sink& sink);
void encode_npy_text(std::string_view ascii, const Sink& sink);

/// Named arrays, and the attributes from the JSON text in the entry `attributes`.
OwnedData decode_npz(std::string_view content);
void encode_npz(const Data& data, const Sink& sink);

}  // namespace weft::formats
