// What the array formats share. A decoder throws Error with a cause that follows the file's name,
// as in "it is truncated", and its tensors may be views of the content that it was given.
#pragma once

#include <weft/data.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "files/bytes.hpp"
#include "formats/file_options.hpp"

namespace weft::formats {

/// Data, and the memory that it lies in.
struct OwnedData : Data {
  std::vector<std::shared_ptr<const void>> storage;

  /// Dense, aligned, and not initialised. Throws Error if there is no room for it.
  Tensor allocate(weft_dtype dtype, const std::vector<Index>& shape);
};

/// Of a dense array. Throws Error if no machine could hold it.
Index byte_count(weft_dtype dtype, const std::vector<Index>& shape);

/// Throws Error with both numbers if that much memory cannot be had.
void require_memory(Index bytes);

inline char* chars_of(const Tensor& tensor) { return reinterpret_cast<char*>(tensor.bytes()); }

/// Gives the elements to `sink` in row-major order, in pieces of about a megabyte.
void stream_elements(const Tensor& tensor, const Sink& sink);

/// The same as doubles.
void stream_values(const Tensor& tensor, const std::function<void(std::span<const double>)>& sink);

/// Throws InputError, which says that a format holds only `what`.
[[noreturn]] void refuse_shape(const Tensor& tensor, const char* what);

}  // namespace weft::formats
