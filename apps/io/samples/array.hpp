// What all formats share: data that owns its memory, and streams of its elements.
#pragma once

#include <weft/keep.hpp>

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "files/bytes.hpp"
#include "formats/file_options.hpp"

namespace weft::formats {

/// Data that can allocate the memory for its tensors.
struct OwnedData : KeptData {
  /// Allocates a dense, aligned tensor, and does not initialise it. Throws Error if memory is
  /// short.
  Tensor allocate(weft_dtype dtype, const std::vector<Index>& shape);

  /// Allocates a dense, aligned copy of any tensor.
  Tensor copy(const Tensor& source);
};

/// The same tensors, without a share in their memory.
inline OwnedData view_of(const Data& data) { return {{data, {}}}; }

/// The bytes in a dense array. Throws Error if no machine could hold it.
Index byte_count(weft_dtype dtype, const std::vector<Index>& shape);

/// Throws Error if a tensor cannot have that many axes.
void require_few_axes(const std::vector<Index>& shape);

/// Throws Error with both numbers if that much memory cannot be had.
void require_memory(Index bytes);

/// While it lives, require_memory() on this thread allows only an equal share of what is available.
class MemoryShare {
 public:
  explicit MemoryShare(int sharers);
  MemoryShare(const MemoryShare&) = delete;
  MemoryShare& operator=(const MemoryShare&) = delete;
  ~MemoryShare();
};

inline char* chars_of(const Tensor& tensor) { return reinterpret_cast<char*>(tensor.bytes()); }

/// Whether the type is uint8 or uint16, which are the integers that a picture may have.
inline bool is_pixel_integer(weft_dtype dtype) {
  return dtype.code == WEFT_UINT && dtype.bits <= 16;
}

/// Whether the last channel is alpha. Without the attribute `has-alpha`, a second or a fourth is.
bool ends_with_alpha(const Options& attributes, Index channels);

inline bool is_aligned(const Tensor& tensor) {
  return reinterpret_cast<std::uintptr_t>(tensor.bytes()) % (tensor.dtype().bits / 8) == 0;
}

/// Splits a tensor into views of at most a megabyte, in row-major order.
std::vector<Tensor> pieces_of(const Tensor& tensor);

/// The elements in row-major order. They lie in the tensor if it is dense, or else in `buffer`.
std::string_view dense_bytes(const Tensor& tensor, std::string& buffer);

/// Gives the elements to `sink` in row-major order, in pieces of at most a megabyte.
void stream_elements(const Tensor& tensor, const Sink& sink);

/// Like stream_elements(), with the elements converted to double, and in pieces that fit in the
/// cache. A piece has whole pixels.
void stream_values(const Tensor& tensor, const std::function<void(std::span<const double>)>& sink);

/// Like stream_values(), but in any order and on up to `threads` threads. `first` is the row-major
/// index of a piece's first element.
void visit_values(const Tensor& tensor, int threads,
                  const std::function<void(Index first, std::span<const double>)>& visit);

/// Throws InputError, which says that a format holds only `what`.
[[noreturn]] void refuse_shape(const Tensor& tensor, const char* what);

}  // namespace weft::formats
