#include <wavelets/denoise/samples/noisy_signals.hpp>

#include <weft/sdk/ranks/collectives.hpp>

#include <wavelets/arrays/slabs.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

std::unique_ptr<ExcludedSamples> find_excluded(Kernels& kernels, Communicator& ranks,
                                               const Loading& loading, Index index) {
  auto excluded = std::make_unique<ExcludedSamples>(
      loading.input[index], loading.alpha.count() > 0 ? loading.alpha[index] : Tensor());
  // The search is slow, so a dry run skips it, and the arena grows if there are flat regions.
  if (loading.excludes_flat_regions && !kernels.is_dry_run())
    excluded->exclude_flat_regions(kernels, ranks);
  return excluded;
}

}  // namespace

NoisySignals::NoisySignals(Kernels& kernels, Communicator& ranks, const Loading& loading,
                           Index index, const Tensor& spare)
    : excluded_(1), leaves_holes_filled_(loading.leaves_holes_filled) {
  const Tensor whole = loading.input[index];
  if (whole.is_on_device()) {
    marked_ = to_device_as(kernels, whole, loading.dtype, loading.scale);
    return;
  }
  const Interval rows = own_rows(ranks, whole.shape(0));
  auto excluded = find_excluded(kernels, ranks, loading, index);
  if (loading.alpha.count() == 0 && !excluded->has_flat_regions()) {
    marked_ = to_device_as(kernels, own_part(ranks, whole), loading.dtype, loading.scale, spare);
    if (whole.dtype().code != WEFT_FLOAT ||
        sum_over(ranks, kernels.energy(marked(), 0)).count == whole.size())
      return;
    marked_ = {};
  }
  marked_ = allocate_rows(kernels, Storage::host_scratch, loading.dtype, whole.shape(), rows);
  filled_ = allocate_rows(kernels, Storage::host_scratch, loading.dtype, whole.shape(), rows);
  excluded->fill(kernels, loading.scale, marked(), filled());
  excluded_[0] = std::move(excluded);
  upload(kernels);
}

// A quick test of the whole batch spares most signals the search for excluded samples.
NoisySignals::NoisySignals(Kernels& kernels, const Loading& loading, Interval indices)
    : excluded_(indices.size()), is_batch_(true) {
  std::vector<Index> shape = loading.input[0].shape();
  shape.push_back(indices.size());
  const bool is_on_device = loading.input[0].is_on_device();
  marked_ = kernels.allocate(is_on_device ? Storage::scratch : Storage::host_scratch, loading.dtype,
                             shape);
  loading.input.gather(kernels, indices.begin, loading.scale, marked());
  if (is_on_device) return;

  const bool has_alpha = loading.alpha.count() > 0;
  const std::vector<std::uint8_t> are_irregular = find_irregular(
      kernels, marked(), loading.excludes_flat_regions ? ExcludedSamples::shortest_flat_run : 0);

  if (has_alpha || std::ranges::count(are_irregular, 1) > 0) {
    filled_ = kernels.allocate(Storage::host_scratch, loading.dtype, shape);
    convert(kernels, marked(), filled());
    for_each_signal(kernels, [&](Index signal) {
      if (!has_alpha && are_irregular[signal] == 0) return;
      SingleProcess alone;
      auto excluded = find_excluded(kernels, alone, loading, indices.begin + signal);
      const Tensor column = column_of(marked(), signal);
      if (!has_alpha && !excluded->has_flat_regions() && is_all_finite(kernels, column)) return;
      excluded->fill(kernels, loading.scale, column, column_of(filled(), signal));
      excluded_[signal] = std::move(excluded);
    });
    const auto is_null = [](const auto& excluded) { return excluded == nullptr; };
    if (!has_alpha && std::ranges::all_of(excluded_, is_null)) filled_ = {};
  }
  upload(kernels);
}

void NoisySignals::restore_excluded(Kernels& kernels, const Tensor& result) const {
  if (!filled()) return;
  if (!is_batch_) return excluded_[0]->restore(kernels, result, leaves_holes_filled_);
  for_each_signal(kernels, [&](Index signal) {
    if (excluded_[signal]) excluded_[signal]->restore(kernels, column_of(result, signal), false);
  });
}

// Neighbouring columns share cache lines, so a task takes several.
void NoisySignals::for_each_signal(Kernels& kernels,
                                   const std::function<void(Index)>& visit) const {
  constexpr Index per_task = 16;
  const Index count = std::ssize(excluded_);
  kernels.on_host(ceil_div(count, per_task), [&](Index task) {
    for (Index signal = task * per_task; signal < lesser(count, (task + 1) * per_task); ++signal)
      visit(signal);
  });
}

void NoisySignals::upload(Kernels& kernels) {
  if (kernels.is_host()) return;
  marked_ = to_device_as(kernels, marked(), marked().dtype());
  if (filled()) filled_ = to_device_as(kernels, filled(), filled().dtype());
}

}  // namespace weft::wavelets
