// Sums and lists over all ranks. Each rank gets the same bits.
#pragma once

#include <weft/communicator.hpp>
#include <weft/sdk/range.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace weft {

class Memory;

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

/// Replaces values in an executor's memory, such as a gradient, by their sums over the ranks: on
/// the device if the communicator can, and else in host memory. It takes effect in order with the
/// executor's other calls, and waits for those before it. With one rank it does nothing; with more,
/// it cannot be captured in a graph.
void all_reduce(Communicator& ranks, Memory& memory, float* values, Index count);

}  // namespace weft
