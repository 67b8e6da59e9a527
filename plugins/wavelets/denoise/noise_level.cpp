#include <wavelets/denoise/noise_level.hpp>

#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/decompositions/packets.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

Layout one_level_of(const char* wavelet, Mode mode, const Layout& layout) {
  return {layout.shape(), layout.axes(), FilterBank::named(wavelet), mode, 1};
}

void use_haar_medians(Kernels& kernels, Communicator& ranks, const Layout& layout,
                      const NoisySamples& samples, std::vector<Index> which,
                      std::vector<Selection>& found) {
  const Layout haar = one_level_of("haar", Mode::symmetric, layout);
  const Index signals = signals_in(layout);
  Cascade cascade(kernels, ranks, haar, samples.marked.dtype());
  const Pyramid pyramid = cascade.allocate_bands();
  const auto measure = [&](const Tensor& array) {
    cascade.decompose(array, pyramid.bands);
    const std::vector<Selection> all = medians(kernels, ranks, pyramid.bands.back(), signals);
    for (const Index i : which) found[i] = all[i];
  };
  measure(samples.marked);

  // Noise fills areas. Thin marks on a flat background, such as text, are not noise.
  const auto may_be_drawing = [&](Index i) { return samples.origin.may_be_drawing(i); };
  if (std::ranges::any_of(which, may_be_drawing)) {
    const std::vector<Energy> included =
        energies(kernels, ranks, samples.marked, std::vector<double>(signals));
    const auto is_drawing = [&](Index i) {
      return may_be_drawing(i) && 4 * found[i].count * haar.keys() <= included[i].count;
    };
    for (const Index i : which) found[i].value = is_drawing(i) ? 0 : found[i].value;
    std::erase_if(which, is_drawing);
  }
  std::erase_if(which, [&](Index i) { return found[i].count > 0; });
  if (!which.empty()) measure(samples.filled);
}

/// A loud tone reaches the finest details, but only a few of 16 narrow bands. The result is
/// infinite if holes leave too few coefficients.
double sigma_between_tones(Kernels& kernels, Communicator& ranks, const Tensor& signal) {
  const Execution on{kernels, ranks};
  const Packets packets(
      Layout(whole_shape(signal), {0}, FilterBank::named("db20"), Mode::periodization, 4), {});
  const Pyramid nodes = packets.allocate_bands(on, Storage::scratch, signal.dtype());
  packets.analyse(on, signal, nodes.bands);
  std::vector<double> sigmas;
  for (const Tensor& node : nodes.bands) {
    const Selection median = sampled_median(kernels, ranks, node);
    sigmas.push_back(median.count >= 64 ? median.value / median_of_unit_noise : HUGE_VAL);
  }
  std::ranges::sort(sigmas);
  return sigmas[sigmas.size() / 2];
}

}  // namespace

// Donoho and Johnstone: the finest diagonal details are nearly all noise. With a long filter,
// excluded samples may touch most of those details, and then Haar's are used, which they touch
// least.
std::vector<double> estimate_sigmas(Kernels& kernels, Communicator& ranks, const Layout& layout,
                                    const Tensor& diagonal, const NoisySamples& samples) {
  const Index signals = signals_in(layout);
  std::vector<double> sigmas(signals);
  if (layout.levels() == 0) return sigmas;
  std::vector<Selection> found = medians(kernels, ranks, diagonal, signals);
  const Index details = volume(whole_shape(diagonal)) / signals;
  std::vector<Index> mostly_touched;
  for (Index i = 0; i < signals; ++i) {
    if (samples.origin.has_excluded(i) && 2 * found[i].count < details) mostly_touched.push_back(i);
  }
  if (!mostly_touched.empty())
    use_haar_medians(kernels, ranks, layout, samples, std::move(mostly_touched), found);
  for (Index i = 0; i < signals; ++i) sigmas[i] = found[i].value / median_of_unit_noise;
  return sigmas;
}

double estimate_sigma(Kernels& kernels, Communicator& ranks, const Layout& layout,
                      const NoisySamples& samples) {
  if (layout.levels() == 0) return 0;
  // A mirror would lower the details at the ends, which on a short axis are most of them.
  const Layout db2 = one_level_of("db2", Mode::periodic, layout);
  Cascade cascade(kernels, ranks, db2, samples.marked.dtype());
  const Pyramid pyramid = cascade.allocate_bands();
  cascade.decompose(samples.marked, pyramid.bands);
  const double sigma = estimate_sigmas(kernels, ranks, db2, pyramid.bands.back(), samples)[0];
  const bool is_long_signal = layout.rank() == 1 && layout.shape()[0] >= 2048;
  return is_long_signal ? lesser(sigma, sigma_between_tones(kernels, ranks, samples.marked))
                        : sigma;
}

}  // namespace weft::wavelets
