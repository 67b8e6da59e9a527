// Union-find on the host. The members are numbered from 0, and each starts in a set of its own.
#pragma once

#include <weft/sdk/range.hpp>

#include <numeric>
#include <vector>

namespace weft {

class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  /// The root of the member's set.
  Index of(Index member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  /// The joined set keeps the root of b's.
  void join(Index a, Index b) {
    const Index root = of(b);
    parents_[of(a)] = root;
  }

 private:
  std::vector<Index> parents_;
};

}  // namespace weft
