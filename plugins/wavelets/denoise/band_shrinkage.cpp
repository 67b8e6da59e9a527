#include <wavelets/denoise/band_shrinkage.hpp>

#include <wavelets/arrays/statistics.hpp>
#include <wavelets/decompositions/decimated.hpp>
#include <wavelets/decompositions/dual_tree.hpp>
#include <wavelets/decompositions/packets.hpp>
#include <wavelets/decompositions/starlet.hpp>
#include <wavelets/decompositions/stationary.hpp>
#include <wavelets/denoise/samples/sample_maps.hpp>
#include <wavelets/kernels/launch.hpp>
#include <wavelets/steps/combine.hpp>

namespace weft::wavelets {
namespace {

std::unique_ptr<Decomposition> decomposition_for(DenoisingTransform transform,
                                                 const Layout& layout) {
  switch (transform) {
    case DenoisingTransform::swt:
      return std::make_unique<Stationary>(layout,
                                          Stationary::Parameters{.trims_approximations = true});
    case DenoisingTransform::dtcwt:  // The shortest filters ring least, and denoise best.
      return std::make_unique<DualTree>(layout, DualTree::Parameters{.qshift = QShift::qshift_06});
    case DenoisingTransform::starlet:
      return std::make_unique<Starlet>(layout, Starlet::Parameters{});
    case DenoisingTransform::wpt:
      return std::make_unique<Packets>(layout, Packets::Parameters{});
    default:
      return std::make_unique<Decimated>(layout);
  }
}

/// A band's shape without the axis of its complex parts.
Shape plane_shape(const Subband& band) {
  return {band.shape.begin(), band.shape.end() - (band.is_complex ? 1 : 0)};
}

/// Launches make(relative energy) over the coefficients of a band with that noise.
template <class Noise, class Make>
void launch_rule(Kernels& kernels, const Tensor& band, const Subband& about, const Noise& noise,
                 const Make& make) {
  visit_float_type(band.dtype(), [&]<class T>(T) {
    const T* const variances = noise.variances ? noise.variances.template data<T>() : nullptr;
    const T per_noise = threshold_as<T>(1 / noise.deviation);
    const auto launch = [&]<int parts>(std::integral_constant<int, parts>) {
      launch_over(kernels, band.size() / parts,
                  make(RelativeEnergy<T, parts>{band.data<T>(), per_noise, variances}), 2);
    };
    about.is_complex ? launch(std::integral_constant<int, 2>())
                     : launch(std::integral_constant<int, 1>());
  });
}

}  // namespace

BandShrinkage::BandShrinkage(const Execution& on, DenoisingTransform transform,
                             const Layout& layout, weft_dtype dtype)
    : on_(on),
      dtype_(dtype),
      decomposition_(decomposition_for(transform, layout)),
      neighbourhoods_(on, dtype) {}

double BandShrinkage::denoise(const NoisySamples& samples, const NoiseModel& noise, Method method,
                              Threshold rule, const Tensor& result,
                              const BandShrinkage* second) const {
  const std::vector<Subband>& bands = decomposition_->bands();
  std::vector<BandStatistics> statistics(bands.size());
  const Pyramid noisy = analyse_and_measure(samples, noise, method, statistics);
  const Pyramid variances = variances_by_level(noise);
  std::vector<BandNoise> noises;
  MeanMetrics mean_square;
  for (std::size_t i = 0; i < bands.size(); ++i) {
    noises.push_back({statistics[i].noise * noise.strength,
                      noise.variances ? variances.bands[bands[i].level] : Tensor()});
    if (bands[i].is_detail)
      mean_square.include({std::pow(statistics[i].noise / bands[i].noise, 2), 0, 1});
  }

  DeviceTensor other_result;
  if (method == Method::best) {
    const Tensor& pilot = result;
    estimate_pilot(noisy.bands, noises, pilot);
    if (second != nullptr && noise.sigma.value_or(0) * noise.strength > 0)
      other_result = second->wiener_filtered(samples.without_holes(), noise, pilot);
    filter_by_pilot(analyse(pilot).bands, noises, noisy.bands);
  } else {
    for (std::size_t i = 0; i < bands.size(); ++i) {
      threshold(noisy.bands[i], bands[i], noises[i], rule,
                threshold_for(method, bands[i], statistics[i], bool{samples.filled}));
    }
  }
  decomposition_->invert(on_, noisy.bands, result);
  if (other_result.storage) combine(on_.kernels, {{0.5, result}, {0.5, other_result.view}}, result);
  return noise.sigma.value_or(std::sqrt(mean_square.sigma));
}

//   VisuShrink   t = sqrt(2 ln P),  or sqrt(ln P) for the root mean square of two parts
//   BayesShrink  t = 1 / sqrt(mean energy - 1)
double BandShrinkage::threshold_for(Method method, const Subband& band,
                                    const BandStatistics& statistics, bool has_holes) const {
  const double log_samples = std::log(volume(decomposition_->layout().shape()));
  const double universal = std::sqrt(log_samples * (band.is_complex ? 1 : 2));
  if (method == Method::visu) return universal;
  const double bayes = 1 / std::sqrt(greater(statistics.mean_energy - 1, 1e-12));
  return has_holes ? lesser(bayes, universal) : bayes;
}

// The pilot may have been denoised at more levels, so its approximation is the one that is kept.
DeviceTensor BandShrinkage::wiener_filtered(const Tensor& signal, const NoiseModel& noise,
                                            const Tensor& pilot) const {
  DeviceTensor result = neighbourhoods_.allocate(decomposition_->layout().shape());
  const Pyramid variances = variances_by_level(noise);
  std::vector<BandNoise> noises;
  for (const Subband& band : decomposition_->bands()) {
    noises.push_back({band.is_detail ? noise.sigma.value_or(0) * noise.strength * band.noise : 0,
                      noise.variances ? variances.bands[band.level] : Tensor()});
  }
  Pyramid noisy = analyse(signal);
  const Pyramid guide = analyse(pilot);
  filter_by_pilot(guide.bands, noises, noisy.bands);
  noisy.bands[0] = guide.bands[0];
  decomposition_->invert(on_, noisy.bands, result.view);
  return result;
}

Pyramid BandShrinkage::analyse(const Tensor& signal) const {
  Pyramid pyramid = decomposition_->allocate_bands(on_, Storage::scratch, dtype_);
  decomposition_->analyse(on_, signal, pyramid.bands);
  return pyramid;
}

// Filled samples have no noise, so they count only in bands where too few others are left.
Pyramid BandShrinkage::analyse_and_measure(const NoisySamples& samples, const NoiseModel& noise,
                                           Method method,
                                           std::vector<BandStatistics>& statistics) const {
  const auto measure_all = [&](const Tensor& signal, Index least_count) {
    Pyramid pyramid = analyse(signal);
    for (std::size_t i = 0; const Subband& band : decomposition_->bands()) {
      if (band.is_detail && statistics[i].mean_energy < 0)
        measure(pyramid.bands[i], band, noise, method, least_count, statistics[i]);
      ++i;
    }
    return pyramid;
  };
  if (samples.filled && (!noise.sigma || method == Method::bayes)) measure_all(samples.marked, 32);
  return measure_all(samples.without_holes(), 0);
}

// Johnstone and Silverman measure coloured noise by the median of each band.
void BandShrinkage::measure(const Tensor& band, const Subband& about, const NoiseModel& noise,
                            Method method, Index least_count, BandStatistics& found) const {
  if (noise.sigma) {
    found.noise = *noise.sigma * about.noise;
  } else {
    const Selection median = sampled_median(on_.kernels, on_.ranks, band);
    if (median.count < least_count) return;
    found.noise = median.value / median_of_unit_noise;
  }
  if (method != Method::bayes || found.noise * noise.strength == 0) {
    found.mean_energy = 0;
    return;
  }
  const Energy all =
      energies(on_.kernels, on_.ranks, band, {1 / (found.noise * noise.strength)})[0];
  if (all.count >= greater<Index>(least_count, 1))
    found.mean_energy =
        all.sum_of_squares / static_cast<double>(all.count) / noise.typical_variance;
}

Pyramid BandShrinkage::variances_by_level(const NoiseModel& noise) const {
  if (!noise.variances) return {};
  const Layout& layout = decomposition_->layout();
  const std::vector<Subband>& bands = decomposition_->bands();
  Pyramid planes{{noise.variances}, {}};
  for (int level = 1; level <= layout.levels(); ++level) {
    const auto detail = std::ranges::find_if(
        bands, [&](const Subband& band) { return band.is_detail && band.level == level; });
    const Shape shape = detail != bands.end() ? plane_shape(*detail) : layout.shape_of(level, 0);
    planes.add(neighbourhoods_.coarser(planes.bands.back(), shape, level));
  }
  return planes;
}

void BandShrinkage::threshold(const Tensor& band, const Subband& about, const BandNoise& noise,
                              Threshold rule, double limit) const {
  if (!about.is_detail || noise.deviation == 0) return;
  launch_rule(on_.kernels, band, about, noise,
              [&]<class T, int parts>(const RelativeEnergy<T, parts>& energy) {
                return ThresholdMagnitudes<T, parts>{energy, rule, static_cast<T>(limit),
                                                     band.data<T>()};
              });
}

// k and the windows were chosen on signals and photos that the benchmark does not use. Sendur and
// Selesnick's k is 1.22; the pilot does better with less noise left in it.
void BandShrinkage::estimate_pilot(const Bands& noisy, const std::vector<BandNoise>& noises,
                                   const Tensor& pilot) const {
  const Layout& layout = decomposition_->layout();
  const double k = layout.rank() == 1 ? 2.2 : 1.63;
  const int window = std::array{25, 5, 3}[layout.rank() - 1];
  const std::vector<Subband>& bands = decomposition_->bands();
  const auto has_noise = [&](int i) { return i >= 0 && noises[i].deviation > 0; };
  const auto energies_of = [&](int i) {
    DeviceTensor plane = neighbourhoods_.allocate(plane_shape(bands[i]));
    launch_rule(on_.kernels, noisy[i], bands[i], noises[i],
                [&]<class T, int parts>(const RelativeEnergy<T, parts>& energy) {
                  return StoreEnergies<T, parts>{energy, plane.view.data<T>()};
                });
    return plane;
  };

  const Pyramid shrunk = decomposition_->allocate_bands(on_, Storage::scratch, dtype_);
  for (int i = 0; const Subband& band : bands) {
    if (!has_noise(i)) {
      copy_array(on_.kernels, noisy[i], shrunk.bands[i]);
      ++i;
      continue;
    }
    const DeviceTensor own = energies_of(i);
    const Shape shape = plane_shape(band);
    const DeviceTensor parents =
        has_noise(band.parent) ? neighbourhoods_.finer(energies_of(band.parent), shape) : own;
    const Index spacing = shape == layout.shape() ? Index{1} << (band.level - 1) : 1;
    const DeviceTensor means = neighbourhoods_.local_mean(own.view, window, spacing);
    launch_rule(on_.kernels, noisy[i], band, noises[i],
                [&]<class T, int parts>(const RelativeEnergy<T, parts>& energy) {
                  return ShrinkBivariate<T, parts>{
                      energy.band,          own.view.data<T>(), parents.view.data<T>(),
                      means.view.data<T>(), static_cast<T>(k),  shrunk.bands[i].data<T>()};
                });
    ++i;
  }
  decomposition_->invert(on_, shrunk.bands, pilot);
}

void BandShrinkage::filter_by_pilot(const Bands& pilot, const std::vector<BandNoise>& noises,
                                    const Bands& bands) const {
  for (std::size_t i = 0; i < bands.size(); ++i) {
    if (noises[i].deviation == 0) continue;
    launch_rule(on_.kernels, pilot[i], decomposition_->bands()[i], noises[i],
                [&]<class T, int parts>(const RelativeEnergy<T, parts>& energy) {
                  return ShrinkWiener<T, parts>{energy, bands[i].data<T>()};
                });
  }
}

// Each round keeps the large coefficients, and then puts the known samples back. The threshold
// falls from round to round, so that the holes get the coarse shapes first and the details last.
void BandShrinkage::fill_holes(const Tensor& marked, const Tensor& filled) const {
  constexpr int rounds = 40;
  constexpr double fall = 300;  // From the first threshold to the last.
  const std::vector<Subband>& bands = decomposition_->bands();
  double highest = 0;
  for (int round = 0; round < rounds; ++round) {
    const Pyramid pyramid = analyse(filled);
    for (std::size_t i = 0; i < bands.size() && round == 0; ++i) {
      if (!bands[i].is_detail) continue;
      const double median = sampled_median(on_.kernels, on_.ranks, pyramid.bands[i]).value;
      highest = greater(highest, 3 * median / bands[i].noise);
    }
    const double level = highest * std::pow(fall, -round / (rounds - 1.0));
    for (std::size_t i = 0; i < bands.size(); ++i)
      threshold(pyramid.bands[i], bands[i], {level * bands[i].noise}, Threshold::garrote, 1);
    decomposition_->invert(on_, pyramid.bands, filled);
    copy_known_samples(on_.kernels, marked, filled);
  }
}

}  // namespace weft::wavelets
