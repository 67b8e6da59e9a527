#include <wavelets/arrays/slabs.hpp>

#include <weft/sdk/ranks/exchange.hpp>

#include <list>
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

/// Those of the `held` rows from which the `wanted` rows outside the array are made.
std::set<Index> sources_of_outside_rows(Interval wanted, Interval held, Index height,
                                        const std::function<Extension(Index)>& extend) {
  std::set<Index> sources;
  for_each_outside(wanted, height, [&](Index row) {
    extend(row).evaluate([&](Index source) {
      if (held.contains(source)) sources.insert(source);
      return 0;
    });
  });
  return sources;
}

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
  return allocate_rows(kernels, storage, dtype, whole_shape(part), rows_in(part));
}

DeviceTensor fetch_rows(Kernels& kernels, Communicator& ranks, const Tensor& part, Interval wanted,
                        const std::function<Extension(Index)>& extend) {
  const Index height = part.raw().global_shape[0];
  const Index row_bytes = part.row_bytes();
  const Interval held = rows_in(part);
  DeviceTensor result =
      allocate_rows(kernels, Storage::scratch, part.dtype(), whole_shape(part), wanted);
  if (kernels.is_dry_run()) return result;
  const auto source = [&](Interval rows) {
    return part.rows(rows.begin - held.begin, rows.size());
  };
  const auto place = [&](Interval rows) {
    if (rows.empty()) return std::span<std::byte>();
    return std::span(result.view.bytes() + (rows.begin - wanted.begin) * row_bytes,
                     rows.size() * row_bytes);
  };
  const auto read = [&](Interval rows, std::byte* on_host) {
    if (!part.is_dense()) return pack(source(rows), on_host);
    kernels.download(on_host, source(rows).bytes(), rows.size() * row_bytes);
  };
  const auto all = all_gather(ranks, std::array{held, wanted});
  const auto for_each_turn = [&](int first_turn, const auto& visit) {
    for (int turn = first_turn; turn < ranks.ranks(); ++turn) {
      visit(static_cast<int>(modulo(ranks.rank() + turn, ranks.ranks())),
            static_cast<int>(modulo(ranks.rank() - turn, ranks.ranks())));
    }
  };
  constexpr int nobody = Communicator::nobody;

  // The rows inside the array go straight to their places. This rank copies its own meanwhile.
  std::list<Bytes> packed;
  Exchange<Memory> exchange(kernels, ranks);
  for_each_turn(1, [&](int to, int from) {
    const Interval sent = all[to][1] & held;
    const std::span<std::byte> incoming = place(wanted & all[from][0]);
    std::byte* outgoing = sent.empty() ? nullptr : source(sent).bytes();
    if (!sent.empty() && !part.is_dense())
      read(sent, outgoing = packed.emplace_back(sent.size() * row_bytes).data());
    exchange.start({outgoing, static_cast<std::size_t>(sent.size() * row_bytes)},
                   sent.empty() ? nobody : to, incoming, incoming.empty() ? nobody : from);
  });
  if (const Interval own = wanted & held; !own.empty() && part.is_dense()) {
    kernels.copy(place(own).data(), source(own).bytes(), own.size() * row_bytes);
  } else if (!own.empty()) {
    read(own, place(own).data());
  }
  exchange.finish();

  // The rows outside it are made on the host, from single rows inside.
  std::map<Index, Bytes> singles;
  for_each_turn(0, [&](int to, int from) {
    const std::set<Index> sent = sources_of_outside_rows(all[to][1], held, height, extend);
    const std::set<Index> received = sources_of_outside_rows(wanted, all[from][0], height, extend);
    Bytes outgoing(sent.size() * row_bytes);
    for (Index at = 0; const Index row : sent) read({row, row + 1}, &outgoing[at++ * row_bytes]);
    Bytes incoming = to == ranks.rank() ? outgoing : Bytes(received.size() * row_bytes);
    if (to != ranks.rank())
      ranks.exchange(outgoing, sent.empty() ? nobody : to, incoming,
                     received.empty() ? nobody : from);
    for (auto at = incoming.begin(); const Index row : received) {
      singles[row].assign(at, at + row_bytes);
      at += row_bytes;
    }
  });

  visit_sample_type(part.dtype(), [&]<class T>(T) {
    std::vector<T> made(row_bytes / sizeof(T));
    const auto single = [&](Index row) {
      return reinterpret_cast<const T*>(singles.at(row).data());
    };
    for_each_outside(wanted, height, [&](Index row) {
      extend(row).evaluate(single, std::ssize(made), made.data());
      kernels.upload(place({row, row + 1}).data(), made.data(), row_bytes);
    });
  });
  return result;
}

}  // namespace weft::wavelets
