#include <wavelets/arrays/slabs.hpp>

#include <map>
#include <set>

namespace weft::wavelets {
namespace {

using Bytes = std::vector<std::byte>;

/// Calls `visit` on those of the rows that lie outside the array.
template <class Visitor>
void for_each_outside(Interval rows, Index height, const Visitor& visit) {
  for (Index row = rows.begin; row < lesser<Index>(rows.end, 0); ++row) visit(row);
  for (Index row = greater(rows.begin, height); row < rows.end; ++row) visit(row);
}

/// The rows that one rank needs from another: an interval, and single rows for the boundary
/// extension.
struct RowMessage {
  RowMessage(Interval wanted, Interval held, Index height,
             const std::function<Extension(Index)>& extend)
      : run(wanted & held) {
    for_each_outside(wanted, height, [&](Index row) {
      extend(row).evaluate([&](Index source) {
        if (held.contains(source)) singles.insert(source);
        return 0;
      });
    });
  }

  [[nodiscard]] Index rows() const { return run.size() + std::ssize(singles); }

  Interval run;
  std::set<Index> singles;
};

}  // namespace

DeviceTensor allocate_rows(Kernels& kernels, Storage storage, weft_dtype dtype,
                           std::vector<Index> shape, Interval rows) {
  const Index height = std::exchange(shape[0], rows.size());
  DeviceTensor part = kernels.allocate(storage, dtype, shape);
  part.view = part.view.as_part(0, rows.begin, height);
  return part;
}

DeviceTensor allocate_like(Kernels& kernels, Storage storage, const Tensor& part,
                           weft_dtype dtype) {
  std::vector<Index> shape = part.shape();
  shape[0] = part.raw().global_shape[0];
  return allocate_rows(kernels, storage, dtype, std::move(shape), rows_in(part));
}

DeviceTensor fetch_rows(Kernels& kernels, Communicator& ranks, const Tensor& part, Interval wanted,
                        const std::function<Extension(Index)>& extend) {
  const Index height = part.raw().global_shape[0];
  const Index row_bytes = part.row_bytes();
  const Interval held = rows_in(part);
  std::vector<Index> shape = part.shape();
  shape[0] = height;
  DeviceTensor result = allocate_rows(kernels, Storage::scratch, part.dtype(), shape, wanted);
  if (kernels.is_dry_run()) return result;
  const auto source = [&](Index row) { return part.bytes() + (row - held.begin) * row_bytes; };
  const auto place = [&](Index row) {
    return result.view.bytes() + (row - wanted.begin) * row_bytes;
  };

  const auto all = all_gather(ranks, std::array{held, wanted});
  std::map<Index, Bytes> singles;
  for (int turn = 0; turn < ranks.ranks(); ++turn) {
    const auto to = static_cast<int>(modulo(ranks.rank() + turn, ranks.ranks()));
    const auto from = static_cast<int>(modulo(ranks.rank() - turn, ranks.ranks()));
    RowMessage sent(all[to][1], held, height, extend);
    RowMessage received(wanted, all[from][0], height, extend);
    if (turn == 0 && !sent.run.empty()) {
      kernels.copy(place(sent.run.begin), source(sent.run.begin), sent.run.size() * row_bytes);
      sent.run = received.run = {};
    }

    Bytes outgoing(sent.rows() * row_bytes);
    if (!sent.run.empty())
      kernels.download(outgoing.data(), source(sent.run.begin), sent.run.size() * row_bytes);
    for (Index at = sent.run.size(); const Index row : sent.singles) {
      kernels.download(&outgoing[at++ * row_bytes], source(row), row_bytes);
    }
    Bytes incoming = turn == 0 ? outgoing : Bytes(received.rows() * row_bytes);
    if (turn > 0) {
      ranks.exchange(outgoing, outgoing.empty() ? Communicator::nobody : to, incoming,
                     incoming.empty() ? Communicator::nobody : from);
    }
    if (!received.run.empty())
      kernels.upload(place(received.run.begin), incoming.data(), received.run.size() * row_bytes);
    for (auto at = incoming.begin() + received.run.size() * row_bytes;
         const Index row : received.singles) {
      singles[row].assign(at, at + row_bytes);
      at += row_bytes;
    }
  }

  visit_sample_type(part.dtype(), [&]<class T>(T) {
    std::vector<T> made(row_bytes / sizeof(T));
    const auto single = [&](Index row) {
      return reinterpret_cast<const T*>(singles.at(row).data());
    };
    for_each_outside(wanted, height, [&](Index row) {
      extend(row).evaluate(single, std::ssize(made), made.data());
      kernels.upload(place(row), made.data(), row_bytes);
    });
  });
  return result;
}

}  // namespace weft::wavelets
