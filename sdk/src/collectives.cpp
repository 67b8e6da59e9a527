#include <weft/sdk/ranks/collectives.hpp>

#include <weft/sdk/memory/memory.hpp>

namespace weft {

void all_reduce(Communicator& ranks, Memory& memory, float* values, Index count) {
  if (ranks.ranks() == 1) return;
  // The executor may hold work back from its stream. And a GPU's fault must show before the other
  // ranks' streams start to wait for this one.
  memory.wait();
  const std::span all(values, count);
  if (ranks.try_all_reduce_on_device(all, memory.device(), memory.stream())) return;
  if (memory.is_host()) return ranks.all_reduce(all);
  std::vector<float> on_host = memory.get(values, count);
  ranks.all_reduce(on_host);
  memory.upload(values, on_host.data(), count * Index{sizeof(float)});
}

}  // namespace weft
