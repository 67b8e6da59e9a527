#include <wavelets/continuous/options.hpp>

#include <algorithm>

namespace weft::wavelets::continuous {
namespace {

constexpr int usual_voices = 12;
constexpr int usual_resolution = 12;

/// The last axis that has samples and does not count channels.
int choose_axis(const CwtArguments& arguments) {
  const Tensor& input = arguments.input.tensor;
  if (const std::optional<int> given = arguments.axis) {
    if (*given >= -input.ndim() && *given < input.ndim())
      return static_cast<int>(modulo(*given, input.ndim()));
    throw InputError(
        concat("--axis ", *given, " is not an axis of an input of ", join(input.shape(), "x")));
  }
  const auto* channels = find_item<Index>(arguments.input.attributes, "channel-axis");
  int axis = input.ndim() - 1;
  while (axis > 0 && (input.shape(axis) == 1 || (channels != nullptr && *channels == axis))) --axis;
  const Shape shape = input.shape();
  const auto longest = std::ranges::max_element(shape);
  if (channels == nullptr && shape[axis] <= 4 && *longest >= 16) {
    throw InputError(concat("the input is ", join(shape, "x"), ", and does not say whether axis ",
                            axis, " counts channels; give --axis ", longest - shape.begin(),
                            " if it does, or --axis ", axis, " if not"));
  }
  return axis;
}

weft_dtype choose_real_dtype(const CwtArguments& arguments) {
  const weft_dtype given = arguments.input.tensor.as_real().dtype();
  const bool fits_float = given.code == WEFT_FLOAT
                              ? given.bits <= 32
                              : given.bits <= 16 && arguments.method != MethodName::pywt;
  const bool is_single = arguments.precision == Precision::automatic
                             ? fits_float
                             : arguments.precision == Precision::float32;
  return is_single ? dtype_of<float>() : dtype_of<double>();
}

std::optional<double> choose_sample_rate(const CwtArguments& arguments) {
  if (arguments.sample_rate) return arguments.sample_rate;
  const auto* own = find_item<Index>(arguments.input.attributes, "sample-rate");
  return own != nullptr && *own > 0 ? std::optional(static_cast<double>(*own)) : std::nullopt;
}

/// It starts just below the Nyquist frequency. It ends ten octaves lower, or where the ends would
/// affect half of the signal. `cone_cycles` is the cone's width in periods.
std::array<double, 2> usual_band(double rate, Index samples, double cone_cycles) {
  const double high = 0.45 * rate;
  const double low = 4 * cone_cycles * rate / static_cast<double>(samples);
  return {std::clamp(low, high / 1024, high), high};
}

std::vector<double> frequencies_in(std::array<double, 2> band, int voices) {
  const double octaves = std::log2(band[1]) - std::log2(band[0]);
  std::vector<double> frequencies(static_cast<Index>(octaves * voices + 1e-9) + 1);
  for (double k = 0; double& frequency : frequencies)
    frequency = band[1] * std::exp2(-k++ / voices);
  return frequencies;
}

std::vector<Scale> choose_scales(const CwtArguments& arguments, const Setup& setup, double cone) {
  const double rate = setup.sample_rate.value_or(1);
  const double frequency_of_one = setup.method->frequency() * rate;
  const char* const option = !arguments.scales.empty()        ? "--scales"
                             : !arguments.frequencies.empty() ? "--frequencies"
                                                              : "--band";
  std::vector<Scale> scales;
  const auto add = [&](double scale, double frequency) {
    constexpr double least = 1e-9;
    constexpr Index furthest = Index{1} << 27;
    const Interval delays =
        scale >= least && scale <= 1e12 ? setup.method->delays(scale) : Interval{};
    if (delays.empty() || delays.end > furthest) {
      throw InputError(concat(option, " asks for scale ", scale, ", which is too ",
                              scale < 1 ? "small" : "large", " for ", arguments.wavelet));
    }
    scales.push_back({scale, frequency, cone * scale});
  };
  for (const double scale : arguments.scales) {
    if (const double least = 2 * setup.method->frequency();
        scale < least * (1 - 1e-9) && arguments.method != MethodName::pywt) {
      throw InputError(concat("--scales has ", scale, ", which is above the Nyquist frequency; ",
                              arguments.wavelet, " takes scales from ", least));
    }
    add(scale, frequency_of_one / scale);
  }
  if (!scales.empty()) return scales;

  const std::array band =
      arguments.band.value_or(usual_band(rate, setup.samples, cone * setup.method->frequency()));
  for (const double frequency : arguments.frequencies.empty()
                                    ? frequencies_in(band, arguments.voices.value_or(usual_voices))
                                    : arguments.frequencies) {
    if (frequency > rate / 2) {
      throw InputError(concat(option, " has ", frequency,
                              ", which is above the Nyquist frequency, ", rate / 2,
                              setup.sample_rate ? " Hz" : " cycles a sample",
                              setup.sample_rate ? "" : "; for hertz, give --sample-rate"));
    }
    add(frequency_of_one / frequency, frequency);
  }
  return scales;
}

void require_positive(const char* option, std::span<const double> numbers) {
  for (const double number : numbers) {
    if (!std::isfinite(number) || number <= 0)
      throw InputError(concat(option, " must be finite and above 0, and has ", number));
  }
}

}  // namespace

void CwtArguments::describe(Schema<CwtArguments>& schema) {
  using Self = CwtArguments;
  schema.input("input", &Self::input, PortKind::array, "a signal, or several; real or complex")
      .flag('i')
      .also_on_device();
  schema
      .output("output", &Self::output, PortKind::arrays,
              "the coefficients, with their scales, frequencies and cone of influence")
      .flag('o')
      .also_on_device();
  schema
      .output("coefficients", &Self::coefficients, PortKind::array,
              "one array, of the scales by the input's shape")
      .form_of("output")
      .also_on_device();
  schema.output("picture", &Self::picture, PortKind::image, "the scalogram, in decibels")
      .form_of("output");
  schema
      .option("wavelet", &Self::wavelet,
              "morl, mexh, gaus1-8, cgau1-8, cmorB-C, shanB-C or fbspM-B-C")
      .flag('w')
      .suggest({"morl", "mexh", "gaus1", "cgau1", "cmor1.5-1.0", "shan1.5-1.0", "fbsp2-1.0-1.0"});
  schema.option("band", &Self::band,
                "the lowest and highest frequency; usually up to ten octaves below Nyquist's");
  schema.option("voices", &Self::voices, "the rows to an octave of the band; usually 12")
      .range(1, 1024);
  schema.option("frequencies", &Self::frequencies, "instead of a band, each row's frequency");
  schema.option("scales", &Self::scales, "instead of a band, each row's scale, in samples");
  schema.option("sample-rate", &Self::sample_rate,
                "in hertz; usually the file's, and with none, frequencies are cycles a sample");
  schema.option("step", &Self::step, "keep one column in this many").range(1, 1e15);
  schema.option("axis", &Self::axis, "that of time, from 0; usually the last but the channels")
      .range(-WEFT_MAX_DIMS, WEFT_MAX_DIMS - 1);
  schema
      .option("method", &Self::method,
              "the transform's integral, or PyWavelets' numbers with their artefacts")
      .choices({"accurate", "pywt"});
  schema.option("bounds", &Self::bounds,
                "for pywt, where the wavelet's table starts and ends; usually as in PyWavelets");
  schema
      .option("resolution", &Self::resolution,
              "for pywt, its `precision`: the table has 2 to this power entries; usually 12")
      .range(1, 24);
  schema
      .option("precision", &Self::precision,
              "what to compute in; auto is float32 for that, and for integers of up to 16 bits")
      .choices({"auto", "float32", "float64"});
  schema.option("spread-nans", &Self::spreads_nans,
                "take NaNs and infinities, and let each spread as far as the wavelets reach");
  // Each family has another FFT. A picture's level may then round the other way.
  schema.laws.tolerate(Law::backends, 1e-5);
}

// By docs/benchmarks.md, a coefficient takes about 3 ns.
double CwtArguments::core_seconds() const {
  if (!input.tensor) return 0;
  const Setup setup(*this);
  return 3e-9 * static_cast<double>(input.tensor.size() * std::ssize(setup.scales)) *
         (setup.real_dtype.bits == 32 ? 1 : 2);
}

void CwtArguments::check() const {
  (void)Wavelet(wavelet);
  require_positive("--scales", scales);
  require_positive("--frequencies", frequencies);
  if (sample_rate) require_positive("--sample-rate", {&*sample_rate, 1});
  if (band) require_positive("--band", *band);
  if (band && (*band)[0] > (*band)[1]) throw InputError("--band must be LOW,HIGH, in that order");
  if (!scales.empty() && !frequencies.empty())
    throw InputError("--scales and --frequencies both choose the rows; give one of them");
  if ((band || voices) && !(scales.empty() && frequencies.empty())) {
    throw InputError(concat(band ? "--band" : "--voices", " and ",
                            scales.empty() ? "--frequencies" : "--scales",
                            " both choose the rows; give one of them"));
  }
  if ((bounds || resolution) && method != MethodName::pywt)
    throw InputError(concat(bounds ? "--bounds" : "--resolution", " is only for --method pywt"));
  const auto [low, high] = bounds.value_or(std::array{0.0, 1.0});
  if (const bool are_valid = -1e6 <= low && low < high && high <= 1e6; !are_valid)
    throw InputError("--bounds must be LOW,HIGH, in that order, from -1e6 to 1e6");
}

Setup::Setup(const CwtArguments& arguments)
    : input_shape(arguments.input.tensor.shape()),
      axis(choose_axis(arguments)),
      samples(input_shape[axis]),
      step(arguments.step),
      removes_mean(arguments.method != MethodName::pywt),
      real_dtype(choose_real_dtype(arguments)),
      sample_rate(choose_sample_rate(arguments)) {
  arguments.check();
  if (arguments.input.tensor.size() == 0) throw InputError("the input has no samples");
  for (int other = 0; other < std::ssize(input_shape); ++other) {
    if (other != axis) (other < axis ? outer : inner) *= input_shape[other];
  }
  const bool is_pywt = arguments.method == MethodName::pywt;
  Wavelet wavelet(arguments.wavelet, is_pywt);
  wavelet.bounds = arguments.bounds.value_or(wavelet.bounds);
  is_complex = !wavelet.is_real || arguments.input.tensor.is_complex();
  if (const int most = WEFT_MAX_DIMS - (is_complex ? 2 : 1); std::ssize(input_shape) > most) {
    throw InputError(concat("the input has ", input_shape.size(),
                            " axes, and the coefficients leave room for ", most));
  }
  method = is_pywt ? pywt_method(wavelet, arguments.resolution.value_or(usual_resolution),
                                 real_dtype.bits, samples)
                   : accurate_method(wavelet, real_dtype.bits);
  scales = choose_scales(arguments, *this, wavelet.e_folding_time());
}

Shape Setup::shape() const {
  Shape all = input_shape;
  all[axis] = columns();
  all.insert(all.begin(), std::ssize(scales));
  return all;
}

}  // namespace weft::wavelets::continuous
