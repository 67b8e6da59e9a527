#include <wavelets/decompositions/multiresolution.hpp>

#include <wavelets/decompositions/decimated.hpp>
#include <wavelets/decompositions/stationary.hpp>

namespace weft::wavelets {

void Multiresolution::choose_defaults(TransformOptions& options, const Layout& usual,
                                      const Parameters& parameters) {
  options.levels = options.levels.value_or(lesser(up_to_four_levels(usual), 3));
  if (parameters.basis == Basis::dwt) return;
  if (options.mode.value_or(Mode::periodization) != Mode::periodization || !options.modes.empty())
    throw InputError("swt is always periodic; leave out --mode, or give --transform dwt");
  options.mode = Mode::periodization;
}

Multiresolution::Multiresolution(const Layout& layout, const Parameters& parameters)
    : Decomposition(layout), basis_(parameters.basis) {
  if (basis_ == Basis::dwt) {
    transform_ = std::make_unique<Decimated>(layout);
  } else {
    transform_ =
        std::make_unique<Stationary>(layout, Stationary::Parameters{.trims_approximations = true});
  }
  for (const Subband& band : transform_->bands())
    bands_.push_back({band.name, layout.shape(), band.level, band.is_detail});
}

void Multiresolution::analyse(const Execution& on, const Tensor& signal, const Bands& bands) const {
  const Pyramid coefficients = transform_->allocate_bands(on, Storage::scratch, signal.dtype());
  transform_->analyse(on, signal, coefficients.bands);

  // One array of zeros stands for all the other bands.
  Index largest = 1;
  for (const Tensor& band : coefficients.bands) largest = greater(largest, band.size());
  const DeviceTensor zeros = on.kernels.allocate(Storage::scratch, signal.dtype(), {largest});
  on.kernels.zero(zeros.view.bytes(), zeros.storage->size());
  for (std::size_t kept = 0; kept < bands.size(); ++kept) {
    Bands alone;
    for (const Tensor& band : coefficients.bands)
      alone.push_back(alone.size() == kept ? band : view_like(band, zeros.view.bytes()));
    transform_->invert(on, alone, bands[kept], on.is_from_integers);
  }
}

}  // namespace weft::wavelets
