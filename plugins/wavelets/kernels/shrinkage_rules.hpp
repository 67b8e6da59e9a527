// The rules by which denoising shrinks the coefficients of any decomposition. A coefficient has one
// part if it is real, and two if it is complex, whose phase is kept.
#pragma once

#include <wavelets/kernels.hpp>

namespace weft::wavelets {

/// A band's energies: the mean square of each coefficient's parts, over that of the noise.
template <class T, int parts>
struct RelativeEnergy {
  const T* band;
  T per_noise;         ///< 1 over the noise's deviation.
  const T* variances;  ///< If not null, it multiplies the noise's variance at each coefficient.

  WEFT_KERNEL T operator()(Index i) const {
    const T first = per_noise * band[parts * i];
    const T last = per_noise * band[parts * i + parts - 1];
    const T energy = (first * first + last * last) / 2;
    return variances != nullptr ? energy / greater(variances[i], static_cast<T>(1e-20)) : energy;
  }
};

template <int parts, class T>
WEFT_KERNEL void scale_coefficient(const T* from, T gain, Index i, T* to) {
  const T first = gain * from[parts * i];
  const T last = gain * from[parts * i + parts - 1];
  to[parts * i] = first;
  to[parts * i + parts - 1] = last;
}

template <class T, int parts>
struct StoreEnergies {
  RelativeEnergy<T, parts> energy;
  T* energies;

  WEFT_KERNEL void operator()(Index i) const { energies[i] = energy(i); }
};

/// Soft, hard or garrote thresholding of the magnitude, in units of the noise.
template <class T, int parts>
struct ThresholdMagnitudes {
  static constexpr bool baseline_only = true;

  RelativeEnergy<T, parts> energy;
  Threshold rule;
  T threshold;
  T* band;

  WEFT_KERNEL void operator()(Index i) const {
    const T ratio = lesser<T>(1, threshold * threshold / energy(i));
    const T hard = ratio < 1 ? 0 : 1;
    const T loss = rule == Threshold::soft   ? std::sqrt(ratio)
                   : rule == Threshold::hard ? hard
                                             : ratio;
    scale_coefficient<parts>(band, 1 - loss, i, band);
  }
};

/// Sendur and Selesnick's bivariate shrinkage, in units of the noise:
///
///   gain = max(1 - k / sqrt((own + parent) (mean around it - 1)), 0)
template <class T, int parts>
struct ShrinkBivariate {
  const T *noisy, *energies, *parents, *means;
  T k;
  T* result;

  WEFT_KERNEL void operator()(Index i) const {
    const T signal = greater(means[i] - 1, static_cast<T>(1e-6));
    const T gain = greater<T>(0, 1 - k / std::sqrt((energies[i] + parents[i]) * signal));
    scale_coefficient<parts>(noisy, gain, i, result);
  }
};

/// The empirical Wiener filter:  gain = pilot / (pilot + 1),  with the pilot's relative energy.
template <class T, int parts>
struct ShrinkWiener {
  RelativeEnergy<T, parts> pilot;
  T* band;

  WEFT_KERNEL void operator()(Index i) const {
    scale_coefficient<parts>(band, 1 - 1 / (pilot(i) + 1), i, band);
  }
};

enum class SampleFunction : std::uint8_t {
  capped_square,
  anscombe,
  unbiased_inverse,
  known_samples
};

/// The steps of denoising that take one sample at a time.
template <class T>
struct MapSamples {
  static constexpr bool baseline_only = true;

  SampleFunction function;
  const T* from;
  T* to;
  T gain = 1, offset = 0;  ///< A sample is gain times its count of photons, plus offset.
  T read_variance = 0;     ///< That of the Gaussian noise on top, in counts.
  T weight = 1, cap = 0;   ///< These two are for capped_square.

  WEFT_KERNEL void operator()(Index i) const {
    const T x = from[i];
    if (function == SampleFunction::capped_square) {
      const T capped = weight * (x < cap ? x : cap);  // A NaN becomes the cap too.
      to[i] = capped * capped;
    } else if (function == SampleFunction::anscombe) {
      to[i] = 2 * std::sqrt(greater<T>((x - offset) / gain + T{0.375} + read_variance, 0));
    } else if (function == SampleFunction::unbiased_inverse) {
      to[i] = offset + gain * greater<T>(mean_count(x) - read_variance, 0);
    } else if (!is_nan(x)) {
      to[i] = x;
    }
  }

  /// Makitalo and Foi's closed form (2011) for the count whose Anscombe transform has the mean a.
  WEFT_KERNEL static T mean_count(T a) {
    const auto root = static_cast<T>(1.2247448713915890);  // Of 3/2. A count of 0 becomes this.
    if (a <= root) return 0;
    return a * a / 4 - T{0.125} + (root / 4 + (5 * root / (8 * a) - T{1.375}) / a) / a;
  }
};

}  // namespace weft::wavelets
