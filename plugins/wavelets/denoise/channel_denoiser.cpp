#include <wavelets/denoise/channel_denoiser.hpp>

#include <wavelets/arrays/statistics.hpp>
#include <wavelets/steps/combine.hpp>

#include <numbers>

namespace weft::wavelets {
namespace {

/// Luma, and two differences of colour. The rows are orthonormal, so white noise stays white.
std::array<std::array<double, 3>, 3> opponent_colours() {
  const double third = std::numbers::inv_sqrt3;
  const double half = 1 / std::numbers::sqrt2;
  const double sixth = third * half;
  return {{{third, third, third}, {half, 0, -half}, {sixth, -2 * sixth, sixth}}};
}

/// The transform in which holes are filled, whichever one denoises.
BandShrinkage hole_filler(const Execution& on, const Layout& layout, weft_dtype dtype) {
  const bool is_volume = layout.rank() > 2;
  const int levels = lesser(layout.most_levels(), is_volume ? 3 : 6);
  return {on, is_volume ? DenoisingTransform::swt : DenoisingTransform::dtcwt,
          Layout(layout.shape(), layout.axes(), FilterBank::named("db2"), Mode::symmetric, levels),
          dtype};
}

}  // namespace

ChannelDenoiser::ChannelDenoiser(const Execution& on, const Layout& layout, weft_dtype dtype,
                                 const DenoiseOptions& options, double scale)
    : on_(on),
      layout_(layout),
      dtype_(dtype),
      options_(options),
      scale_(scale),
      shrinkage_(on, options.transform_for(layout.rank()), layout, dtype) {
  const bool has_usual_transform = !options.transform && !options.chooses_filters();
  if (layout.rank() != 2 || options.method != Method::best || !has_usual_transform) return;
  haar_.emplace(on, DenoisingTransform::swt,
                Layout(layout.shape(), layout.axes(), FilterBank::named("haar"),
                       Mode::periodization, lesser(layout.levels(), 3)),
                dtype);
}

void ChannelDenoiser::run(std::vector<Channel> channels, MeanMetrics& metrics) const {
  for (Channel& channel : channels) {
    if (options_.fills_holes) fill_holes(channel.samples);
    if (channel.deviations) measure_map(channel);
  }
  // The unbiased inverse is for a mean, and would add light to counts that keep their noise.
  if (options_.noise != NoiseKind::photon || options_.strength == 0)
    return denoise(channels, metrics);

  const PhotonCounts counts = photon_counts(channels[0].samples);
  Pyramid stable;
  for (Channel& channel : channels) {
    for (Tensor* array : {&channel.samples.marked, &channel.samples.filled}) {
      if (*array) *array = stabilised(counts, *array, stable);
    }
  }
  MeanMetrics of_stable_counts;
  denoise(channels, of_stable_counts);
  for (const Channel& channel : channels) counts.restore(on_.kernels, channel.result);
  metrics.include({counts.gain / scale_, 0, 1});
}

void ChannelDenoiser::denoise(const std::vector<Channel>& channels, MeanMetrics& metrics) const {
  if (const std::vector<double> units = relative_noise(channels); !units.empty())
    return denoise_colours(channels, units, metrics);
  for (const Channel& channel : channels) {
    const double strength = options_.strength * options_.luma.value_or(1);
    metrics.include({denoise_mixture({&channel, 1}, {1}, strength, channel.result), 0, 1});
  }
}

Tensor ChannelDenoiser::allocate(Pyramid& owner) const {
  owner.add(allocate_own_rows(on_, dtype_, layout_.shape()));
  return owner.bands.back();
}

void ChannelDenoiser::fill_holes(const NoisySamples& samples) const {
  if (!samples.filled) return;
  if (energies(on_.kernels, on_.ranks, samples.marked, {0})[0].count == 0 &&
      !on_.kernels.is_dry_run())
    throw InputError("a signal or a channel is all holes, so --fill-holes has nothing to continue");
  hole_filler(on_, layout_, dtype_).fill_holes(samples.marked, samples.filled);
}

// A bad pixel is often flagged by a huge deviation, which would flatten the coarse bands far around
// it. So the map is capped at a multiple of its 95th percentile.
void ChannelDenoiser::measure_map(Channel& channel) const {
  const Selection median = medians(on_.kernels, on_.ranks, channel.deviations, 1)[0];
  channel.typical_deviation = on_.kernels.is_dry_run() ? 1 : median.value;
  channel.greatest_deviation =
      16 * select(on_.kernels, on_.ranks, {channel.deviations}, 1, median.count / 20 + 1)[0].value;
}

Tensor ChannelDenoiser::stabilised(const PhotonCounts& counts, const Tensor& samples,
                                   Pyramid& owner) const {
  const Tensor result = allocate(owner);
  counts.stabilise(on_.kernels, samples, result);
  return result;
}

// With the right gain, the stabilised noise is 1. With another, it is about the root of their
// ratio.
PhotonCounts ChannelDenoiser::photon_counts(const NoisySamples& samples) const {
  // Plain counts measure a little above 1, because of texture. A gain of 2 measures 1.41.
  constexpr double most_noise_of_counts = 1.25;
  PhotonCounts counts{options_.gain.value_or(1) * scale_, options_.offset * scale_,
                      options_.sigma.value_or(0) * scale_};
  for (int round = 0; round < 4 && !options_.gain; ++round) {
    Pyramid owner;
    const NoisySamples stable{
        samples.origin, stabilised(counts, samples.marked, owner),
        samples.filled ? stabilised(counts, samples.filled, owner) : Tensor()};
    const double noise = estimate_sigma(on_.kernels, on_.ranks, layout_, stable);
    if (noise <= (round == 0 ? most_noise_of_counts : 0)) break;
    counts.gain *= noise * noise;
  }
  return counts;
}

// Mixing would carry the noise of one colour into a quieter one, so colours whose noise differs
// much are first brought to one level. A colour without noise is not mixed at all.
std::vector<double> ChannelDenoiser::relative_noise(const std::vector<Channel>& channels) const {
  if (channels.size() != 3) return {};
  std::vector<double> units(3, 1);
  if (options_.sigma || options_.noise == NoiseKind::photon || on_.kernels.is_dry_run())
    return units;
  std::vector<double> sigmas;
  sigmas.reserve(channels.size());
  for (const Channel& channel : channels) {
    sigmas.push_back(channel.deviations
                         ? channel.typical_deviation
                         : estimate_sigma(on_.kernels, on_.ranks, layout_, channel.samples));
  }
  const auto [least, most] = std::ranges::minmax(sigmas);
  if (least == 0) return {};
  for (int c = 0; c < 3 && most > 1.5 * least; ++c) units[c] = sigmas[c] / most;
  return units;
}

void ChannelDenoiser::denoise_colours(const std::vector<Channel>& channels,
                                      const std::vector<double>& units,
                                      MeanMetrics& metrics) const {
  const auto matrix = opponent_colours();
  Pyramid denoised;
  double sigma = 0;
  for (const std::array<double, 3>& row : matrix) {
    const double strength = (denoised.bands.empty() ? options_.luma : options_.chroma).value_or(1);
    sigma += denoise_mixture(channels, {row[0] / units[0], row[1] / units[1], row[2] / units[2]},
                             options_.strength * strength, allocate(denoised));
  }
  for (int c = 0; c < 3; ++c) {
    std::vector<WeightedArray> terms(3);
    for (int k = 0; k < 3; ++k) terms[k] = {matrix[k][c] * units[c], denoised.bands[k]};
    combine(on_.kernels, terms, channels[c].result);
    metrics.include({sigma / 3 * units[c], 0, 1});
  }
}

double ChannelDenoiser::denoise_mixture(std::span<const Channel> channels,
                                        const std::vector<double>& weights, double strength,
                                        const Tensor& result) const {
  Pyramid scratch;
  const auto mix = [&](const std::function<WeightedArray(const Channel&, double)>& term_of) {
    std::vector<WeightedArray> terms;
    for (const Channel& channel : channels)
      terms.push_back(term_of(channel, weights[terms.size()]));
    if (terms.size() == 1) return terms[0].array;
    const Tensor sum = allocate(scratch);
    combine(on_.kernels, terms, sum);
    return sum;
  };
  const auto has_holes = [](const Channel& channel) { return bool{channel.samples.filled}; };
  const auto with_holes = std::ranges::find_if(channels, has_holes);
  NoisySamples samples{(with_holes != channels.end() ? *with_holes : channels[0]).samples.origin,
                       mix([](const Channel& channel, double weight) {
                         return WeightedArray{weight, channel.samples.marked};
                       }),
                       {}};
  if (with_holes != channels.end()) {
    samples.filled = mix([](const Channel& channel, double weight) {
      return WeightedArray{weight, channel.samples.without_holes()};
    });
  }

  NoiseModel noise{sigma_of(samples), strength};
  if (channels[0].deviations) {
    // The map is brought to a median near 1, so that its squares stay in range.
    const double unit = std::abs(weights[0]) * channels[0].typical_deviation;
    noise.sigma = unit * scale_;
    noise.typical_variance = 0;
    noise.variances = mix([&](const Channel& channel, double weight) {
      const double factor = unit > 0 ? weight / unit : 0;
      const Tensor variances = allocate(scratch);
      capped_square(on_.kernels, channel.deviations, channel.greatest_deviation, factor, variances);
      noise.typical_variance += std::pow(factor * channel.typical_deviation, 2);
      return WeightedArray{1, variances};
    });
  }
  // Haar's wavelets do not ring at edges. They add 0.2 dB to a grey photo, but little to colours.
  const BandShrinkage* const second = haar_ && channels.size() == 1 ? &*haar_ : nullptr;
  const double sigma =
      shrinkage_.denoise(samples, noise, options_.method, options_.threshold, result, second);
  return sigma * std::sqrt(noise.typical_variance) / scale_;
}

std::optional<double> ChannelDenoiser::sigma_of(const NoisySamples& samples) const {
  if (options_.noise == NoiseKind::coloured || options_.noise_map) return std::nullopt;
  if (options_.noise == NoiseKind::photon) return 1;
  if (options_.sigma) return *options_.sigma * scale_;
  const double estimate = estimate_sigma(on_.kernels, on_.ranks, layout_, samples);
  return on_.kernels.is_dry_run() ? 1 : estimate;  // With no noise, the steps would allocate less.
}

}  // namespace weft::wavelets
