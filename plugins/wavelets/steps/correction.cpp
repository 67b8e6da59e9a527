#include <wavelets/steps/correction.hpp>

#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/steps/combine.hpp>

#include <algorithm>

namespace weft::wavelets {

bool needs_correction(const Layout& layout, weft_dtype dtype, bool for_integers) {
  const double harmless = dtype.bits == 32 ? 1e-8 : for_integers ? 1e-14 : 1e-10;
  return std::ranges::any_of(layout.banks(), [&](const FilterBank& bank) {
    return !bank.is_integer() && bank.reconstruction_error() > harmless;
  });
}

void correct_inverse(Kernels& kernels, Communicator& ranks, Cascade& cascade, const Tensor& signal,
                     Index signals) {
  const auto round_trip = [&](const Tensor& from, const Tensor& to) {
    const Pyramid pyramid = cascade.allocate_bands();
    cascade.decompose(from, pyramid.bands);
    cascade.reconstruct(pyramid.bands, to);
  };
  correct_inverse(kernels, ranks, round_trip, signal, signals);
}

// With analysis A and synthesis S, the signal holds y = S A x. So x = y + E y + E E y + ..., where
// E = I - S A is small.
void correct_inverse(Kernels& kernels, Communicator& ranks, const RoundTrip& round_trip,
                     const Tensor& signal, Index signals) {
  constexpr int most_terms = 100;
  const std::vector<double> ones(signals, 1);
  const std::vector<Energy> whole = energies(kernels, ranks, signal, ones);
  const Index samples = sum_over(ranks, signal.size()) / signals;
  const auto has_nans = [&](const Energy& energy) { return energy.count < samples; };
  if (std::ranges::all_of(whole, has_nans)) return;  // Each term would spread the NaNs.
  const double rounding = signal.dtype().bits == 32 ? 1e-7 : 1e-14;

  const DeviceTensor term = allocate_like(kernels, Storage::scratch, signal, signal.dtype());
  const DeviceTensor returned = allocate_like(kernels, Storage::scratch, signal, signal.dtype());
  copy_array(kernels, signal, term.view);
  for (int terms = 0; terms < most_terms; ++terms) {
    round_trip(term.view, returned.view);
    combine(kernels, {{1, term.view}, {-1, returned.view}}, term.view);
    combine(kernels, {{1, signal}, {1, term.view}}, signal);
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
