#include <weft/gather.hpp>

namespace weft {
namespace {

template <class T>
std::vector<T> collect(Communicator& communicator, const T& own) {
  std::vector<T> all(communicator.ranks(), own);
  std::vector<Index> starts;
  for (Index rank = 0; rank <= communicator.ranks(); ++rank)
    starts.push_back(rank * Index{sizeof own});
  communicator.all_gather(reinterpret_cast<std::byte*>(all.data()), starts);
  return all;
}

}  // namespace

void barrier(Communicator& communicator) { collect(communicator, char{}); }

Tensor gather(Communicator& communicator, const Tensor& part, std::vector<std::byte>& storage) {
  struct Rows {
    Index first, count;
  };
  const bool is_root = communicator.rank() == 0;
  const std::vector<Rows> shares = collect(communicator, Rows{part.raw().offset[0], part.shape(0)});
  // An operation that does not share its work gives every rank the whole.
  if (!part || shares[0].count == part.raw().global_shape[0]) return is_root ? part : Tensor();

  constexpr int nobody = Communicator::nobody;
  const Index row_bytes = part.row_bytes();
  if (!is_root) {
    storage.resize(part.shape(0) * row_bytes);
    pack(part, storage.data());
    communicator.exchange(storage, 0, {}, nobody);
    return {};
  }
  std::vector<Index> shape = part.shape();
  shape[0] = part.raw().global_shape[0];
  storage.resize(shape[0] * row_bytes);
  for (int rank = 0; rank < communicator.ranks(); ++rank) {
    const auto [first, count] = shares[rank];
    if (first < 0 || first + count > shape[0]) throw Error("a rank's rows lie outside the output");
    const auto rows = std::span(storage).subspan(first * row_bytes, count * row_bytes);
    if (rank == 0) {
      pack(part, rows.data());
    } else {
      communicator.exchange({}, nobody, rows, rank);
    }
  }
  return {storage.data(), part.dtype(), shape};
}

}  // namespace weft
