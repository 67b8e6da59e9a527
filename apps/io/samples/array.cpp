#include "samples/array.hpp"

#include <weft/pages.hpp>
#include <weft/system.hpp>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "samples/parallel.hpp"

namespace weft::formats {
namespace {

static_assert(std::endian::native == std::endian::little, "the formats assume it");

constexpr Index megabyte = 1 << 20;
constexpr Index huge_page = 2 * megabyte;

thread_local int memory_sharers = 1;

}  // namespace

MemoryShare::MemoryShare(int sharers) { memory_sharers = sharers; }

MemoryShare::~MemoryShare() { memory_sharers = 1; }

Tensor OwnedData::allocate(weft_dtype dtype, const std::vector<Index>& shape) {
  constexpr Index cache_line = 64;
  const Index bytes = byte_count(dtype, shape);
  require_memory(bytes);
  if (bytes >= huge_page / 2) {
    const Index whole_pages = (bytes / huge_page + 1) * huge_page;
    std::byte* pages = map_pages(whole_pages);
    memory.emplace_back(pages,
                        [whole_pages](std::byte* first) { unmap_pages(first, whole_pages); });
    return {pages, dtype, shape};
  }
  void* block = std::aligned_alloc(cache_line, (bytes / cache_line + 1) * cache_line);
  if (block == nullptr) throw std::bad_alloc();
  memory.push_back(std::shared_ptr<void>(block, std::free));
  return {block, dtype, shape};
}

Tensor OwnedData::copy(const Tensor& source) {
  const Tensor dense = allocate(source.dtype(), source.shape());
  pack(source, dense.bytes());
  return dense;
}

Index byte_count(weft_dtype dtype, const std::vector<Index>& shape) {
  constexpr Index most = Index{1} << 60;
  Index bytes = dtype.bits / 8;
  for (const Index extent : shape) {
    // The other axes of an empty array still make strides, which must not overflow.
    if (extent < 0 || extent > most / bytes) throw Error("its header gives an impossible size");
    bytes *= std::max<Index>(extent, 1);
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : bytes;
}

void require_few_axes(const std::vector<Index>& shape) {
  if (shape.size() <= WEFT_MAX_DIMS) return;
  throw Error(
      concat("it has ", shape.size(), " axes, and ", +WEFT_MAX_DIMS, " is the most; reshape it"));
}

void require_memory(Index bytes) {
  if (bytes < megabyte) return;  // The check would cost more than the allocation.
  if (const Index available = available_memory(memory_sharers); bytes > available) {
    throw Error(concat("it needs ", bytes / megabyte, " MiB of memory, and ", available / megabyte,
                       " MiB are available; shrink it, or free some memory"));
  }
}

bool ends_with_alpha(const Options& attributes, Index channels) {
  const bool* stated = find_item<bool>(attributes, "has-alpha");
  return channels > 1 && (stated != nullptr ? *stated : channels == 2 || channels == 4);
}

std::vector<Tensor> pieces_of(const Tensor& tensor) {
  const Index bytes = tensor.size() * (tensor.dtype().bits / 8);
  if (bytes == 0) return {};
  if (bytes <= megabyte) return {tensor};
  int axis = 0;
  while (tensor.shape(axis) == 1) ++axis;
  const Index half = tensor.shape(axis) / 2;
  std::vector<Tensor> pieces = pieces_of(tensor.slice(axis, 0, half));
  const std::vector<Tensor> rest = pieces_of(tensor.slice(axis, half, tensor.shape(axis) - half));
  pieces.insert(pieces.end(), rest.begin(), rest.end());
  return pieces;
}

std::string_view dense_bytes(const Tensor& tensor, std::string& buffer) {
  const std::size_t bytes = tensor.size() * (tensor.dtype().bits / 8);
  if (tensor.is_dense()) return {chars_of(tensor), bytes};
  buffer.resize(bytes);
  pack(tensor, reinterpret_cast<std::byte*>(buffer.data()));
  return buffer;
}

void stream_elements(const Tensor& tensor, const Sink& sink) {
  std::string buffer;
  for (const Tensor& piece : pieces_of(tensor)) sink(dense_bytes(piece, buffer));
}

void stream_values(const Tensor& tensor, const std::function<void(std::span<const double>)>& sink) {
  constexpr Index usual_piece = 3072;  // A multiple of 1 to 4 channels.
  const Index last_axis = tensor.size() > 0 ? tensor.shape(tensor.ndim() - 1) : 1;
  const Index piece = last_axis < usual_piece ? usual_piece - usual_piece % last_axis : usual_piece;
  std::vector<double> values(piece);
  stream_elements(tensor, [&](std::string_view bytes) {
    visit_type(tensor, [&]<class T>(T) {
      const auto* elements = reinterpret_cast<const T*>(bytes.data());
      const auto size = static_cast<Index>(bytes.size() / sizeof(T));
      for (Index first = 0; first < size; first += piece) {
        const auto end =
            std::copy_n(elements + first, std::min(piece, size - first), values.begin());
        sink({values.begin(), end});
      }
    });
  });
}

void visit_values(const Tensor& tensor, int threads,
                  const std::function<void(Index first, std::span<const double>)>& visit) {
  if (tensor.size() == 0) return;
  const Index rows = tensor.shape(0);
  const Index parts = std::clamp<Index>(tensor.size() / megabyte, 1, rows);
  in_parallel(parts, threads, [&](Index part) {
    const Index first_row = rows * part / parts;
    Index first = first_row * (tensor.size() / rows);
    stream_values(tensor.slice(0, first_row, rows * (part + 1) / parts - first_row),
                  [&](std::span<const double> values) {
                    visit(first, values);
                    first += std::ssize(values);
                  });
  });
}

void refuse_shape(const Tensor& tensor, const char* what) {
  throw InputError(concat("the array has the shape ", join(tensor.shape(), " x "),
                          ", and the format holds ", what, "; use .npy"));
}

}  // namespace weft::formats
