// NumPy's files: .npy holds one array, and .npz is a ZIP archive of them.
#pragma once

#include <optional>

#include "samples/array.hpp"

namespace weft::formats {

inline constexpr std::string_view npy_signature = "\x93NUMPY";

/// A view of `content`, unless the elements have to be converted or aligned.
OwnedData decode_npy(std::string_view content, const Note& note = FileOptions().note);

/// Whether the file holds what people save beside their arrays: text, dates, durations, Python
/// objects or records.
bool is_npy_annotation(std::string_view content);

/// Reads a single string, as numpy.array("text") is saved. Returns nothing if the file holds
/// anything else.
std::optional<std::string> decode_npy_text(std::string_view content);

/// The bytes before the elements, which follow in row-major order.
std::string npy_header(weft_dtype dtype, const std::vector<Index>& shape);

void encode_npy(const Tensor& tensor, const Sink& sink);
std::string encode_npy_text(std::string_view ascii);

/// Named arrays, and the attributes from the JSON text in the entry `attributes`. A note names the
/// entries that are left out: annotations, and files that are not NPY.
OwnedData decode_npz(std::string_view content, const FileOptions& options = {});

/// Throws InputError if an array's name cannot be stored. `data` must outlive the Source.
Source encode_npz(const Data& data);

/// Names the entries that decode_npz() leaves out; empty if there are none.
std::string npz_entries_left_out(std::string_view content);

/// Throws Error if the module that reads and writes ZIP archives cannot be loaded.
void load_zip_module();

}  // namespace weft::formats
