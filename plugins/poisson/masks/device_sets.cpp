#include <poisson/masks/device_sets.hpp>

namespace weft::poisson {

DeviceSets::DeviceSets(Arena& arena, std::vector<const PixelSet*> sets, bool shares_host_memory)
    : sets_(std::move(sets)) {
  constexpr Index lanes_on_gpu = 64;
  Index runs = 0;
  Index row_starts = 0;
  for (const PixelSet* set : sets_) {
    views_.push_back(set->view());
    runs += std::ssize(set->runs());
    row_starts += std::ssize(set->row_starts());
  }
  if (shares_host_memory) return;
  runs_ = {arena, runs};
  row_starts_ = {arena, row_starts};
  runs = row_starts = 0;
  for (std::size_t i = 0; i < sets_.size(); ++i) {
    views_[i].runs = runs_.data() + runs;
    views_[i].row_starts = row_starts_.data() + row_starts;
    views_[i].lanes = lanes_on_gpu;
    runs += std::ssize(sets_[i]->runs());
    row_starts += std::ssize(sets_[i]->row_starts());
  }
}

std::pair<std::vector<PixelRun>, std::vector<Index>> DeviceSets::concatenated() const {
  std::vector<PixelRun> runs;
  std::vector<Index> row_starts;
  for (const PixelSet* set : sets_) {
    runs.insert(runs.end(), set->runs().begin(), set->runs().end());
    row_starts.insert(row_starts.end(), set->row_starts().begin(), set->row_starts().end());
  }
  return {std::move(runs), std::move(row_starts)};
}

}  // namespace weft::poisson
