#include <weft/gather.hpp>

namespace weft {
namespace {

struct Rows {
  Index first, count, whole;
};

/// The rows of each rank. Empty if rank 0 has all rows, as it does when an operation does not share
/// out its work.
std::vector<Rows> shares_of(Communicator& communicator, const Tensor& part) {
  const weft_tensor& raw = part.raw();
  std::vector<Rows> shares =
      all_gather(communicator, Rows{raw.offset[0], raw.shape[0], raw.global_shape[0]});
  const Index whole = shares[0].whole;
  if (shares[0].count == whole) return {};
  Index held = 0;
  for (const Rows& rows : shares) {
    if (rows.count > 0 && (rows.first < 0 || rows.first + rows.count > whole)) {
      throw Error("a rank's rows lie outside the output");
    }
    held += rows.count;
  }
  if (held < whole) throw Error("some rows of the output are on no rank");
  return shares;
}

}  // namespace

void barrier(Communicator& communicator) { all_gather(communicator, char{}); }

std::string broadcast(Communicator& communicator, std::string text) {
  text.resize(all_gather(communicator, text.size())[0]);
  broadcast(communicator, std::as_writable_bytes(std::span(text)));
  return text;
}

bool is_spread(Communicator& communicator, const Tensor& part) {
  return !shares_of(communicator, part).empty();
}

Tensor gather(Communicator& communicator, const Tensor& part, std::vector<std::byte>& storage) {
  const bool is_root = communicator.rank() == 0;
  const std::vector<Rows> shares = shares_of(communicator, part);
  if (shares.empty()) return is_root ? part : Tensor();

  constexpr int nobody = Communicator::nobody;
  const Index row_bytes = part.row_bytes();
  if (!is_root) {
    if (part.shape(0) == 0) return {};
    std::span rows(part.bytes(), part.shape(0) * row_bytes);
    if (!part.is_dense()) {
      storage.resize(rows.size());
      pack(part, storage.data());
      rows = storage;
    }
    communicator.exchange(rows, 0, {}, nobody);
    return {};
  }
  std::vector<Index> shape = part.shape();
  shape[0] = part.raw().global_shape[0];
  storage.resize(shape[0] * row_bytes);
  for (int rank = 0; rank < communicator.ranks(); ++rank) {
    const Rows& share = shares[rank];
    if (share.count == 0) continue;
    const auto rows = std::span(storage).subspan(share.first * row_bytes, share.count * row_bytes);
    if (rank == 0) {
      pack(part, rows.data());
    } else {
      communicator.exchange({}, nobody, rows, rank);
    }
  }
  return {storage.data(), part.dtype(), shape};
}

}  // namespace weft
