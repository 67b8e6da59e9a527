// Statistics of arrays and bands, which may be divided among ranks.
#pragma once

#include <weft/sdk/ranks/collectives.hpp>

#include <wavelets/arrays/convert.hpp>

namespace weft::wavelets {

/// The least and the greatest of the finite numbers in an array.
struct ValueRange {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  bool are_all_finite = true;
  bool has_fractions = false;
  Index below = 0;  ///< How many are less than the limit that range_of() was given.

  void operator+=(const ValueRange& other);
};

ValueRange range_of(const Tensor& array, double limit = 0);

/// The PSNR in decibels. The peak is the full scale of integers, or the range of floats.
double peak_signal_to_noise(Communicator& ranks, const Tensor& original, const Tensor& result);

// The rest takes the bands of one signal, which may be divided among ranks, or those of a batch of
// several whole signals. Each vector has an element for each signal.

/// The energy of each signal times its scale.
std::vector<Energy> energies(Kernels& kernels, Communicator& ranks, const Tensor& band,
                             const std::vector<double>& scales);

/// `place` is as in Kernels::select_in_columns(). All the bands count together.
std::vector<Selection> select(Kernels& kernels, Communicator& ranks,
                              const std::vector<Tensor>& bands, Index signals, Index place);

inline std::vector<Selection> medians(Kernels& kernels, Communicator& ranks, const Tensor& band,
                                      Index signals) {
  return select(kernels, ranks, {band}, signals, 0);
}

/// The median magnitude of Gaussian noise of deviation 1.
inline constexpr double median_of_unit_noise = 0.6744897501960817;

/// The median magnitude among up to 65,536 evenly spaced elements of one dense band, which is
/// within about 0.5% of the median of all.
Selection sampled_median(Kernels& kernels, Communicator& ranks, const Tensor& band);

}  // namespace weft::wavelets
