#include <wavelets/denoise/denoise_options.hpp>

#include <wavelets/arrays/alpha.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

/// `usual` has as many levels as its wavelet has room for.
int levels_for_denoising(DenoisingTransform transform, const Layout& usual, bool is_classic) {
  const int room = usual.default_levels();
  const int a = usual.rank() - 1;
  if (is_classic) return room - 3;
  switch (transform) {
    case DenoisingTransform::dtcwt:
      return lesser(room - 2, std::array{8, 5, 5}[a]);
    case DenoisingTransform::starlet:
      return lesser(room - 2, std::array{6, 4, 3}[a]);
    case DenoisingTransform::wpt:  // Each band keeps enough coefficients to be measured.
      return lesser(room - std::array{4, 1, 0}[a], std::array{8, 3, 2}[a]);
    default:
      return lesser(room, std::array{6, 4, 3}[a]);
  }
}

/// A stack of few slices has no room for the levels that they need, so each is denoised by itself.
std::vector<int> without_short_axis(const Layout& layout) {
  constexpr Index least_side = 32;
  std::vector<int> axes = layout.axes();
  std::erase_if(axes, [&](int axis) { return layout.shape()[axis] < least_side; });
  return layout.rank() == 3 && axes.size() == 2 ? axes : layout.axes();
}

void refuse_if(bool is_wrong, const char* message) {
  if (is_wrong) throw InputError(message);
}

}  // namespace

void DenoiseOptions::check() const {
  refuse_if(bank().is_integer(), "int53 is for exact round trips; denoise with bior2.2");
  refuse_if(keep && (sigma || method != Method::bayes || threshold == Threshold::garrote ||
                     strength != 1),
            "--keep sets a hard threshold by itself; leave out --sigma, --strength, --method and "
            "--threshold");
  refuse_if((keep || shifts > 0) && !are_classic(),
            "--keep and --shifts go only with --method bayes or visu on white noise in dwt; "
            "--transform swt takes the mean over all shifts");
  refuse_if(method == Method::best && threshold != Threshold::soft,
            "--method best has no threshold; leave out --threshold");
  refuse_if((gain || offset != 0) && noise != NoiseKind::photon,
            "--gain and --offset describe photon counts; give --noise photon");
  refuse_if(gain == 0, "--gain must be above 0");
  refuse_if(noise == NoiseKind::coloured && sigma,
            "--noise coloured measures the noise in each band; leave out --sigma");
  refuse_if(noise_map && (sigma || noise != NoiseKind::white),
            "--noise-map gives the noise at each sample; leave out --sigma and --noise");
}

DenoisingTransform DenoiseOptions::transform_for(int axis_count) const {
  // Packets have narrow bands, within which coloured noise is nearly white.
  if (!transform && noise == NoiseKind::coloured && axis_count == 1) return DenoisingTransform::wpt;
  if (transform || method != Method::best) return transform.value_or(DenoisingTransform::dwt);
  return axis_count > 2 || chooses_filters() ? DenoisingTransform::swt : DenoisingTransform::dtcwt;
}

Layout DenoiseOptions::choose_layout(const Data& input) const {
  refuse_if(input.tensor.is_complex(), "denoise takes real numbers; give it the two parts in turn");
  TransformOptions options = *this;
  if (method == Method::best && axes.empty()) options.axes = without_short_axis(layout_for(input));
  const Layout usual = options.layout_for(input);
  if (usual.rank() > 3) {
    throw InputError(concat("denoise runs along 1 to 3 axes, not ", usual.rank(),
                            "; choose among those of ", join(usual.shape(), "x"), " with --axes"));
  }
  if (alpha_of(input.tensor, input.attributes) && usual.axes().back() + 1 == input.tensor.ndim()) {
    throw InputError(concat("axis ", usual.axes().back(),
                            " would mix alpha with the colours; leave it out of --axes"));
  }

  const DenoisingTransform kind = transform_for(usual.rank());
  const bool has_wavelet = kind != DenoisingTransform::dtcwt && kind != DenoisingTransform::starlet;
  const bool has_mode = kind == DenoisingTransform::dwt || kind == DenoisingTransform::wpt;
  refuse_if(chooses_filters() && !has_wavelet,
            "dtcwt and starlet have filters of their own; leave out --wavelet or --transform");
  refuse_if(mode && !has_mode, "--mode goes only with --transform dwt or wpt; leave it out");
  refuse_if(kind == DenoisingTransform::dtcwt && usual.rank() > 2,
            "dtcwt runs along one or two axes; give --transform swt, or other --axes");

  const bool is_classic_transform = kind == DenoisingTransform::dwt && method != Method::best;
  if (has_wavelet && !is_classic_transform && !chooses_filters())
    options.wavelet = kind == DenoisingTransform::wpt ? "sym8" : "db2";
  if (kind == DenoisingTransform::starlet) options.mode = Mode::reflect;
  Layout chosen = options.layout(input.tensor.shape(), input.attributes);
  if (levels || chosen.most_levels() == 0) return chosen;
  const int usual_levels =
      keep ? chosen.default_levels() : levels_for_denoising(kind, chosen, is_classic_transform);
  // A picture's coarser bands are mostly signal, so their noise cannot be measured.
  const int most = noise == NoiseKind::coloured && chosen.rank() > 1 ? 4 : usual_levels;
  return chosen.over(chosen.shape(), greater(lesser(usual_levels, most), 1));
}

}  // namespace weft::wavelets
