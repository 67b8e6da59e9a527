#include <wavelets/decompositions/decomposition.hpp>

#include <wavelets/arrays/slabs.hpp>
#include <wavelets/steps/combine.hpp>
#include <wavelets/steps/correction.hpp>

namespace weft::wavelets {
namespace {

Interval own_rows_in_grains(const Communicator& ranks, Index height, Index grain) {
  const Interval grains = own_rows(ranks, height / grain);
  return {grains.begin * grain, grains.end * grain};
}

}  // namespace

void Decomposition::invert(const Execution& on, const Bands& bands, const Tensor& signal,
                           bool for_integers) const {
  synthesise(on, bands, signal);
  if (on.is_inexact || inverts_exactly() ||
      !needs_correction(layout_, signal.dtype(), for_integers))
    return;
  const auto round_trip = [&](const Tensor& from, const Tensor& to) {
    const Pyramid pyramid = allocate_bands(on, Storage::scratch, signal.dtype());
    analyse(on, from, pyramid.bands);
    synthesise(on, pyramid.bands, to);
  };
  correct_inverse(on.kernels, on.ranks, round_trip, signal);
}

Interval Decomposition::rows_of(const Communicator& ranks, std::size_t band) const {
  return own_rows_in_grains(ranks, bands_[band].shape[0], bands_[band].row_grain);
}

bool Decomposition::is_stackable() const {
  return bands_[0].shape.size() < WEFT_MAX_DIMS &&
         std::ranges::all_of(
             bands_, [&](const Subband& band) { return band.shape == bands_[0].shape; });
}

Pyramid Decomposition::allocate_bands(const Execution& on, Storage storage,
                                      weft_dtype dtype) const {
  const Index alignment = is_stackable() ? 1 : 16;
  std::vector<Index> starts{0};
  for (std::size_t i = 0; i < bands_.size(); ++i) {
    const Index size = rows_of(on.ranks, i).size() * (volume(bands_[i].shape) / bands_[i].shape[0]);
    starts.push_back(starts.back() + round_up(size, alignment));
    require_countable(static_cast<double>(starts.back()));
  }
  const DeviceTensor block = on.kernels.allocate(storage, dtype, {starts.back()});
  Pyramid pyramid{{}, {block}};
  for (std::size_t i = 0; i < bands_.size(); ++i) {
    const Interval rows = rows_of(on.ranks, i);
    Shape shape = bands_[i].shape;
    const Index height = std::exchange(shape[0], rows.size());
    const Tensor band(block.view.slice(0, starts[i], volume(shape)).bytes(), dtype, shape);
    pyramid.bands.push_back(band.as_part(0, rows.begin, height));
  }
  return pyramid;
}

DeviceTensor allocate_own_rows(const Execution& on, weft_dtype dtype, const Shape& shape,
                               Index row_grain) {
  return allocate_rows(on.kernels, Storage::scratch, dtype, shape,
                       own_rows_in_grains(on.ranks, shape[0], row_grain));
}

void add_up(Kernels& kernels, const Bands& bands, const Tensor& signal) {
  std::vector<WeightedArray> terms;
  for (const Tensor& band : bands) terms.push_back({1, band});
  combine(kernels, terms, signal);
}

}  // namespace weft::wavelets
