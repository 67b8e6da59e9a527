// Turns captured work into graphs that can be launched. Instantiating a graph costs more than
// launching its kernels one by one, so a graph is kept, and updated with the next capture's
// arguments.
#pragma once

#include <algorithm>
#include <list>

#include "handles.cuh"

namespace weft::gpu {

using CapturedGraph = Owned<GPU(Graph_t), GPU(GraphDestroy)>;

class GraphCache {
 public:
  /// Captures with equal keys are likely to have the same kinds of node.
  struct Key {
    const void* name;
    std::size_t nodes;

    bool operator==(const Key&) const = default;
  };

  /// Valid until the next call. Launches that are under way are not affected.
  GPU(GraphExec_t) executable_for(const CapturedGraph& graph, Key key) {
    const auto known = std::ranges::find(entries_, key, &Entry::key);
    if (known != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, known);
      if (succeeds(update_graph(known->executable.get(), graph.get())))
        return known->executable.get();
      entries_.pop_front();
    }
    if (entries_.size() == capacity) entries_.pop_back();
    GPU(GraphExec_t) executable = nullptr;
    check(GPU(GraphInstantiateWithFlags)(&executable, graph.get(), 0), "prepare a graph");
    entries_.push_front({key, Executable(executable)});
    return executable;
  }

 private:
  using Executable = Owned<GPU(GraphExec_t), GPU(GraphExecDestroy)>;

  struct Entry {
    Key key;
    Executable executable;
  };

  static constexpr std::size_t capacity = 64;

  std::list<Entry> entries_;  // The one that was used last comes first.
};

}  // namespace weft::gpu
