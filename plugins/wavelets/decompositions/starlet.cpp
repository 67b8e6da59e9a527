#include <wavelets/decompositions/starlet.hpp>

#include <wavelets/arrays/statistics.hpp>
#include <wavelets/steps/filter_level.hpp>

namespace weft::wavelets {
namespace {

constexpr std::array b3_spline{1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};

}  // namespace

void Starlet::choose_defaults(TransformOptions& options, const Layout& usual,
                              const Parameters& /*parameters*/) {
  options.mode = options.mode.value_or(Mode::reflect);
  options.levels = options.levels.value_or(up_to_four_levels(usual));
}

// var w_j = var c_(j-1) + var c_j - 2 cov, and each term is a product over the axes.
Starlet::Starlet(const Layout& layout, const Parameters& parameters)
    : Decomposition(layout), sigma_(parameters.sigma) {
  if (layout.mode() > Mode::periodic) refuse_attribute("mode");
  const auto over_axes = [&](double factor) { return std::pow(factor, layout.rank()); };
  FilteredNoise finer;
  for (int level = 1; level <= layout.levels(); ++level) {
    const FilteredNoise coarser = finer.after(b3_spline);
    double covariance = 0;
    for (int k = -2; k <= 2; ++k) covariance += b3_spline[k + 2] * finer.at(k);
    const double variance =
        over_axes(finer.variance()) + over_axes(coarser.variance()) - 2 * over_axes(covariance);
    bands_.push_back({.name = concat("w_", level),
                      .shape = layout.shape(),
                      .level = level,
                      .is_detail = true,
                      .noise = std::sqrt(variance),
                      .parent = level < layout.levels() ? level : -1});
    finer = coarser;
  }
  bands_.push_back({concat("c_", layout.levels()), layout.shape(), layout.levels(), false, false,
                    std::sqrt(over_axes(finer.variance()))});
}

void Starlet::analyse(const Execution& on, const Tensor& signal, const Bands& bands) const {
  if (layout_.levels() == 0) copy_array(on.kernels, signal, bands[0]);
  // The approximations alternate between the last band and one other array, and end in the band.
  const DeviceTensor other = layout_.levels() > 1
                                 ? allocate_own_rows(on, signal.dtype(), layout_.shape())
                                 : DeviceTensor();
  Tensor finer = signal;
  for (int level = 1; level <= layout_.levels(); ++level) {
    std::vector<AxisFilter> filters;
    for (const int axis : layout_.axes()) {
      const Index samples = layout_.shape()[axis];
      filters.push_back({axis,
                         {samples, layout_.mode()},
                         samples,
                         {centred_terms(b3_spline, Index{1} << (level - 1))}});
    }
    const Tensor coarser = (layout_.levels() - level) % 2 == 0 ? bands.back() : other.view;
    filter_level(on.kernels, on.ranks, filters, {finer}, {coarser, bands[level - 1]},
                 Finish::residual);
    finer = coarser;
  }
}

// The finest scale is nearly all noise, so its median magnitude gives the signal's noise.
Options Starlet::measure(const Execution& on, const Bands& bands) const {
  if (layout_.levels() == 0) return {};
  const double sigma = sigma_ ? *sigma_
                              : sampled_median(on.kernels, on.ranks, bands[0]).value /
                                    (median_of_unit_noise * bands_[0].noise);
  Options figures{{"sigma", sigma}};
  for (const Subband& band : bands_) {
    if (band.is_detail) figures.emplace_back(concat("noise_", band.level), sigma * band.noise);
  }
  return figures;
}

}  // namespace weft::wavelets
