#include <wavelets/transforms/inverse.hpp>

#include <wavelets/arrays/statistics.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

/// to += weight from, for dense arrays.
void add_scaled(Kernels& kernels, const Tensor& from, double weight, const Tensor& to) {
  const auto flattened = [](const Tensor& array) {
    return array.ndim() <= 3 ? array : Tensor(array.bytes(), array.dtype(), {array.size()});
  };
  kernels.roll(flattened(from), flattened(to), {}, weight, true);
}

}  // namespace

bool needs_correction(const FilterBank& bank, weft_dtype dtype, bool for_integers) {
  const double harmless = dtype.bits == 32 ? 1e-8 : for_integers ? 1e-14 : 1e-10;
  return !bank.is_integer() && bank.reconstruction_error() > harmless;
}

// With analysis A and synthesis S, the signal holds y = S A x. So x = y + E y + E E y + ..., where
// E = I - S A is small.
void correct_inverse(Kernels& kernels, Communicator& ranks, Cascade& cascade, const Tensor& signal,
                     Index signals) {
  constexpr int most_terms = 100;
  const std::vector<double> ones(signals, 1);
  const std::vector<Energy> whole = energies(kernels, ranks, signal, ones);
  const Index samples = sum_over(ranks, signal.size()) / signals;
  const auto has_nans = [&](const Energy& energy) { return energy.count < samples; };
  if (std::ranges::all_of(whole, has_nans)) return;  // Each term would spread the NaNs.
  const double rounding = signal.dtype().bits == 32 ? 1e-7 : 1e-14;

  const Pyramid pyramid = cascade.allocate_bands();
  const DeviceTensor term = cascade.allocate_signal();
  const DeviceTensor returned = cascade.allocate_signal();
  kernels.copy(term.view.bytes(), signal.bytes(), term.storage->size());
  for (int terms = 0; terms < most_terms; ++terms) {
    cascade.decompose(term.view, pyramid.bands);
    cascade.reconstruct(pyramid.bands, returned.view);
    add_scaled(kernels, returned.view, -1, term.view);
    add_scaled(kernels, term.view, 1, signal);
    const std::vector<Energy> left = energies(kernels, ranks, term.view, ones);
    bool has_converged = true;
    bool has_overflowed = false;
    for (Index i = 0; i < signals; ++i) {
      if (has_nans(whole[i])) continue;
      has_overflowed |= has_nans(left[i]);
      has_converged &= left[i].sum_of_squares <= rounding * rounding * whole[i].sum_of_squares;
    }
    if (has_overflowed) break;
    if (has_converged) return;
  }
  throw Error(
      "these filters do not undo each other, and correcting for that has not converged; use "
      "another --mode or fewer --levels, or give --inexact");
}

}  // namespace weft::wavelets
