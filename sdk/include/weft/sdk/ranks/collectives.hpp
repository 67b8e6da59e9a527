// Sums and lists over all ranks. Each rank gets the same bits.
#pragma once

#include <weft/communicator.hpp>
#include <weft/sdk/range.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace weft {

/// The sum of all ranks' values, added in the order of the ranks.
template <class T>
T sum_over(Communicator& ranks, const T& own) {
  T total{};
  for (const T& part : all_gather(ranks, own)) total += part;
  return total;
}

inline bool on_any_rank(Communicator& ranks, bool holds) {
  return sum_over(ranks, holds ? 1 : 0) > 0;
}

/// Every rank's values, one list after the other.
template <class T>
std::vector<T> concatenate(Communicator& ranks, const std::vector<T>& own) {
  std::vector<Index> starts{0};
  for (const Index bytes : all_gather(ranks, std::ssize(own) * Index{sizeof(T)}))
    starts.push_back(starts.back() + bytes);
  std::vector<T> all(starts.back() / sizeof(T));
  std::ranges::copy(own, all.begin() + starts[ranks.rank()] / sizeof(T));
  if (!all.empty()) ranks.all_gather(reinterpret_cast<std::byte*>(all.data()), starts);
  return all;
}

/// Replaces each value by its sum over the ranks, by a ring all-reduce: each rank adds up one
/// part, and then sends it to all. A rank sends twice the values' size, however many ranks there
/// are.
template <class T>
void all_reduce(Communicator& ranks, std::span<T> values) {
  const int count = ranks.ranks();
  const int next = (ranks.rank() + 1) % count;
  const int previous = (ranks.rank() + count - 1) % count;
  std::vector<T> received;
  const auto send_and_add = [&](std::span<T> sent, std::span<T> sums) {
    received.resize(sums.size());
    ranks.exchange(std::as_bytes(sent), next, std::as_writable_bytes(std::span(received)),
                   previous);
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += received[i];
  };
  if (count == 2) send_and_add(values, values);  // In one message, since a + b is b + a.
  if (count <= 2) return;

  std::vector<Index> starts(count + 1);
  for (int rank = 0; rank <= count; ++rank) starts[rank] = std::ssize(values) * rank / count;
  const auto part = [&](int behind) {
    const Index rank = modulo(ranks.rank() - behind, count);
    return values.subspan(starts[rank], starts[rank + 1] - starts[rank]);
  };
  for (int turn = 1; turn < count; ++turn) send_and_add(part(turn), part(turn + 1));
  for (Index& start : starts) start *= sizeof(T);
  ranks.all_gather(reinterpret_cast<std::byte*>(values.data()), starts);
}

}  // namespace weft
