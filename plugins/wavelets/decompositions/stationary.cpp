#include <wavelets/decompositions/stationary.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/decompositions/decimated.hpp>
#include <wavelets/steps/filter_level.hpp>

#include <numbers>

namespace weft::wavelets {

Stationary::Parameters Stationary::Parameters::from(const Options& stored) {
  return {stored_count(stored, "start-level", 62), stored_item<bool>(stored, "trim-approx"),
          stored_item<bool>(stored, "norm")};
}

Options Stationary::parameters() const {
  return {{"start-level", parameters_.start_level},
          {"trim-approx", parameters_.trims_approximations},
          {"norm", parameters_.is_normalised}};
}

void Stationary::choose_defaults(TransformOptions& options, const Layout& usual,
                                 const Parameters& parameters) {
  options.mode = Mode::periodization;
  const int room = greater(usual.most_levels() - parameters.start_level, 0);
  options.levels = options.levels.value_or(lesser(up_to_four_levels(usual), room));
}

// The bands are those of the DWT, and then the finer approximations from the coarsest on.
Stationary::Stationary(const Layout& layout, const Parameters& parameters)
    : Decomposition(layout), parameters_(parameters) {
  const int start = parameters.start_level;
  if (start + greater(layout.levels(), start > 0 ? 1 : 0) > layout.most_levels()) {
    throw InputError(concat("the shortest axis has at most ", layout.most_levels(),
                            " levels in all; lower --start-level or --levels"));
  }
  bands_ = Decimated::subbands_of(layout);
  for (int level = layout.levels() - 1; level > 0 && !parameters.trims_approximations; --level)
    bands_.push_back({bands_[0].name, {}, level, false});
  for (Subband& band : bands_) {
    band.name = band.name.substr(0, layout.rank() + 1) + std::to_string(start + band.level);
    band.shape = layout.shape();
    if (parameters.is_normalised) band.noise *= std::exp2(-0.5 * band.level * layout.rank());
  }
}

//   c[n] = sum over k of  dec[k] a[n + s (F/2 - k)]
//   a[n] = sum over k of  (rec_lo[k] low[m] + rec_hi[k] high[m]) / 2,  m = n + s (F/2 - 1 - k)
std::vector<AxisFilter> Stationary::filters_at(int level, bool is_synthesis) const {
  const Index spacing = Index{1} << (parameters_.start_level + level - 1);
  const double plain = is_synthesis ? 0.5 : 1;
  const double factor = parameters_.is_normalised ? 1 / std::numbers::sqrt2 : plain;
  std::vector<AxisFilter> filters;
  for (int a = 0; a < layout_.rank(); ++a) {
    const FilterBank& bank = layout_.bank(a);
    const Index samples = layout_.shape()[layout_.axes()[a]];
    const auto terms = [&](const FilterBank::Taps& taps) {
      const Index first = spacing * (bank.length() / 2 - (is_synthesis ? 1 : 0));
      std::vector<Term> all = terms_of(scaled(taps, factor), first, -spacing);
      // No offset need exceed half a period, which bounds the halo of a rank.
      for (Term& term : all) term.offset = modulo(term.offset + samples / 2, samples) - samples / 2;
      return all;
    };
    AxisFilter& filter = filters.emplace_back(AxisFilter{
        layout_.axes()[a], {samples, Mode::periodic}, samples, {}, is_synthesis ? 2 : 1});
    filter.terms = is_synthesis
                       ? std::vector(1, terms_of_both(terms(bank.rec_lo), terms(bank.rec_hi)))
                       : std::vector{terms(bank.dec_lo), terms(bank.dec_hi)};
  }
  return filters;
}

void Stationary::analyse(const Execution& on, const Tensor& signal, const Bands& bands) const {
  if (layout_.levels() == 0) copy_array(on.kernels, signal, bands[0]);
  DeviceTensor finer{signal, nullptr};
  for (int level = 1; level <= layout_.levels(); ++level) {
    const bool is_last = level == layout_.levels();
    const DeviceTensor coarser =
        is_last || !parameters_.trims_approximations
            ? DeviceTensor{bands[is_last ? 0 : bands.size() - level], nullptr}
            : allocate_own_rows(on, signal.dtype(), layout_.shape());
    filter_level(on.kernels, on.ranks, filters_at(level, false), {finer.view},
                 layout_.bands_at(level, coarser.view, bands));
    finer = coarser;
  }
}

void Stationary::synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const {
  if (layout_.levels() == 0) copy_array(on.kernels, bands[0], signal);
  DeviceTensor coarser{bands[0], nullptr};
  for (int level = layout_.levels(); level > 0; --level) {
    const DeviceTensor finer = level > 1 ? allocate_own_rows(on, signal.dtype(), layout_.shape())
                                         : DeviceTensor{signal, nullptr};
    filter_level(on.kernels, on.ranks, filters_at(level, true),
                 layout_.bands_at(level, coarser.view, bands), {finer.view});
    coarser = finer;
  }
}

}  // namespace weft::wavelets
