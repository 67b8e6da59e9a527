#include <wavelets/decompositions/dual_tree.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/steps/filter_level.hpp>

namespace weft::wavelets {

DualTree::Parameters DualTree::Parameters::from(const Options& stored) {
  return {stored_choice<FirstLevel>(stored, "biort", first_level_names()),
          stored_choice<QShift>(stored, "qshift", qshift_names())};
}

Options DualTree::parameters() const {
  return {{"biort", first_level_names()[static_cast<int>(parameters_.first_level)]},
          {"qshift", qshift_names()[static_cast<int>(parameters_.qshift)]}};
}

DualTree::DualTree(const Layout& layout, const Parameters& parameters)
    : Decomposition(layout),
      parameters_(parameters),
      first_bank_(parameters.first_level),
      low_(qshift_taps(parameters.qshift)),
      high_(alternated(reversed(low_), low_.size() / 2 % 2 == 0 ? -1 : 1)) {
  if (layout.rank() > 2 || layout.axes().back() - layout.axes()[0] > 1) {
    throw InputError(concat("the dual tree runs along one axis or two neighbouring ones, not ",
                            join(layout.axes(), ","), "; choose among them with --axes"));
  }
  if (layout.shape().size() >= WEFT_MAX_DIMS)
    throw InputError(concat("the dual tree takes arrays of up to ", WEFT_MAX_DIMS - 1, " axes"));

  const int levels = layout.levels();
  bands_.resize(first_band_of(0));
  FilteredNoise low;
  for (int level = 1; level <= levels; ++level) {
    const FilteredNoise high = low.after(level == 1 ? first_bank_.dec_hi : high_);
    low = low.after(level == 1 ? first_bank_.dec_lo : low_);
    add_details(level, low.variance(), high.variance());
  }
  bands_[0] = {.name = layout.bands()[0].name,
               .shape = approximation_shape(levels),
               .level = levels,
               .is_detail = false,
               .noise = std::pow(low.variance(), layout.rank() / 2.0),
               .row_grain = row_grain(levels)};
}

void DualTree::add_details(int level, double low_variance, double high_variance) {
  Shape shape = approximation_shape(level);
  for (const int axis : layout_.axes()) shape[axis] /= 2;
  shape.push_back(2);
  for (int direction = 0; direction < directions(); ++direction) {
    const int degrees = 15 + 30 * direction;
    const double across = degrees % 90 == 45 ? high_variance : low_variance;
    bands_[first_band_of(level) + direction] = {
        .name = layout_.rank() == 1 ? concat("d_", level) : concat('d', degrees, '_', level),
        .shape = shape,
        .level = level,
        .is_detail = true,
        .is_complex = true,
        .noise = std::sqrt(high_variance * (layout_.rank() == 1 ? 1 : across)),
        .parent = level < layout_.levels() ? first_band_of(level + 1) + direction : -1};
  }
}

// Level 1 does not decimate, and pads a length to a multiple of 2. The others pad it to one of 4.
Shape DualTree::approximation_shape(int level) const {
  Shape shape = layout_.shape();
  for (const int axis : layout_.axes()) {
    if (level > 0) shape[axis] = 2 * ceil_div(shape[axis], Index{1} << level);
  }
  return shape;
}

Index DualTree::row_grain(int level) const { return level > 0 && layout_.axes()[0] == 0 ? 2 : 1; }

DeviceTensor DualTree::allocate_trees(const Execution& on, weft_dtype dtype, int level) const {
  return allocate_own_rows(on, dtype, approximation_shape(level), row_grain(level));
}

// From level 2 on, with m taps, each tree filters its own samples and keeps every other result:
//
//   y[2k]     = sum over j of  h[j]         x[4k + 2 - m + 2j]
//   y[2k + 1] = sum over j of  h[m - 1 - j] x[4k + 3 - m + 2j]
//
// The filters are orthonormal, and mirroring swaps the trees, so the transpose is the inverse.
std::vector<AxisFilter> DualTree::filters_at(int level, bool is_synthesis) const {
  std::vector<AxisFilter> filters;
  for (const int axis : layout_.axes()) {
    const Index samples = approximation_shape(level - 1)[axis];
    const Index results = approximation_shape(level)[axis];
    const SymmetricBank& bank = first_bank_;
    if (level == 1 && is_synthesis) {
      filters.push_back({axis,
                         {results, Mode::symmetric},
                         samples,
                         {terms_of_both(centred_terms(bank.rec_lo), centred_terms(bank.rec_hi))},
                         2});
    } else if (level == 1) {
      filters.push_back({axis,
                         {samples, Mode::symmetric, 0, results - samples},
                         results,
                         {centred_terms(bank.dec_lo), centred_terms(bank.dec_hi)}});
    } else {
      const Index padding = results - samples / 2;
      const Index first = 2 - std::ssize(low_);
      const AxisFilter analysis{
          .axis = axis,
          .boundary = {samples, Mode::symmetric, padding, padding},
          .results = results,
          .terms = {terms_of(low_, first, 2), terms_of(reversed(low_), first + 1, 2),
                    terms_of(reversed(high_), first + 1, 2), terms_of(high_, first, 2)},
          .phases = 2,
          .step = 4,
          .shift = -padding};
      filters.push_back(is_synthesis ? analysis.transposed(Mode::symmetric) : analysis);
    }
  }
  return filters;
}

Bands DualTree::bands_at(int level, const Tensor& approximation, const Bands& bands) const {
  Bands all{approximation};
  for (const int direction : {2, 3, 0, 5, 1, 4})
    all.push_back(bands[first_band_of(level) + direction]);
  return all;
}

Tensor DualTree::as_pairs(const Tensor& trees) const {
  const int axis = layout_.axes()[0];
  Shape shape = trees.shape();
  Shape strides;
  for (int each = 0; each < trees.ndim(); ++each) strides.push_back(inner_size(trees, each));
  shape[axis] /= 2;
  shape.push_back(2);
  strides.push_back(strides[axis]);
  strides[axis] *= 2;
  return {trees.bytes(), trees.dtype(), shape, strides};
}

void DualTree::analyse(const Execution& on, const Tensor& signal, const Bands& bands) const {
  if (layout_.levels() == 0) copy_array(on.kernels, signal, bands[0]);
  DeviceTensor finer{signal, nullptr};
  for (int level = 1; level <= layout_.levels(); ++level) {
    const DeviceTensor coarser = level < layout_.levels()
                                     ? allocate_trees(on, signal.dtype(), level)
                                     : DeviceTensor{bands[0], nullptr};
    const std::vector<AxisFilter> filters = filters_at(level, false);
    if (layout_.rank() == 1) {
      const DeviceTensor trees = allocate_trees(on, signal.dtype(), level);
      filter_level(on.kernels, on.ranks, filters, {finer.view}, {coarser.view, trees.view});
      copy_array(on.kernels, as_pairs(trees.view), bands[first_band_of(level)]);
    } else {
      filter_level(on.kernels, on.ranks, filters, {finer.view},
                   bands_at(level, coarser.view, bands), Finish::complex);
    }
    finer = coarser;
  }
}

void DualTree::synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const {
  if (layout_.levels() == 0) copy_array(on.kernels, bands[0], signal);
  DeviceTensor coarser{bands[0], nullptr};
  for (int level = layout_.levels(); level > 0; --level) {
    const DeviceTensor finer =
        level > 1 ? allocate_trees(on, signal.dtype(), level - 1) : DeviceTensor{signal, nullptr};
    const std::vector<AxisFilter> filters = filters_at(level, true);
    if (layout_.rank() == 1) {
      const DeviceTensor trees = allocate_trees(on, signal.dtype(), level);
      copy_array(on.kernels, bands[first_band_of(level)], as_pairs(trees.view));
      filter_level(on.kernels, on.ranks, filters, {coarser.view, trees.view}, {finer.view});
    } else {
      filter_level(on.kernels, on.ranks, filters, bands_at(level, coarser.view, bands),
                   {finer.view}, Finish::from_complex);
    }
    coarser = finer;
  }
}

}  // namespace weft::wavelets
