// The ports and options of `denoise`, and the time that it takes.
#include <wavelets/denoise/denoise.hpp>

namespace weft::wavelets {

void Denoise::Arguments::describe(Schema<Arguments>& schema) {
  schema.input("input", &Arguments::input, PortKind::array, "a noisy signal, image or volume")
      .flag('i')
      .also_on_device();
  schema.output("output", &Arguments::output, PortKind::array, "the result, in the input's units")
      .flag('o')
      .also_on_device();
  schema
      .input("noise-map", &Arguments::noise_map, PortKind::array,
             "the noise's standard deviation at each sample")
      .optional();
  schema
      .option("method", &Arguments::method,
              "best is the cleanest; bayes and visu give scikit-image's BayesShrink and VisuShrink")
      .choices({"bayes", "visu", "best"});
  schema
      .option("strength", &Arguments::strength,
              "what to multiply the noise by; more is smoother, and 0 changes nothing")
      .range(0, 100);
  schema.option("luma", &Arguments::luma, "a further strength for a picture's brightness")
      .range(0, 100);
  schema.option("chroma", &Arguments::chroma, "a further strength for its colours").range(0, 100);
  schema
      .option("sigma", &Arguments::sigma,
              "the noise's standard deviation, in the input's units; usually estimated")
      .range(0);
  schema
      .option("noise", &Arguments::noise,
              "photon noise grows with the signal, and coloured noise differs by band")
      .choices({"white", "photon", "coloured"});
  schema
      .option("gain", &Arguments::gain,
              "for photon noise, the value of one photon; usually estimated")
      .range(0);
  schema.option("offset", &Arguments::offset, "for photon noise, the value of no light");
  schema.option("fill-holes", &Arguments::fills_holes,
                "replace NaNs and infinities by values that continue their surroundings");
  schema
      .option("transform", &Arguments::transform,
              "usually dwt, or dtcwt for --method best, or wpt for a sound's coloured noise")
      .choices({"dwt", "swt", "dtcwt", "starlet", "wpt"});
  schema
      .option("threshold", &Arguments::threshold,
              "what becomes of coefficients above the threshold")
      .choices({"soft", "hard", "garrote"});
  schema
      .option("shifts", &Arguments::shifts,
              "cycle spinning: the mean over shifts of 0 to this along each axis")
      .range(0, 31);
  schema
      .option("keep", &Arguments::keep,
              "instead, keep this fraction of the coefficients, the largest, and report the PSNR")
      .range(0, 1);
  declare(schema, "three fewer than the wavelet has room for, in dwt");
  // The ranks add their sums in another order.
  schema.laws.tolerate(Law::ranks, 1e-5);
}

// By docs/benchmarks.md, a cycle takes two transforms and 3.3 ns for each sample. Integers are
// worked on in float64. The other methods take about five times as long.
double Denoise::Arguments::core_seconds() const {
  if (!input.tensor) return 0;
  const Layout signal = layout(input.tensor.shape(), input.attributes);
  const double cycle = 2 * seconds_to_transform(input, signal.bank()) +
                       3.3e-9 * static_cast<double>(input.tensor.size());
  if (!are_classic()) return 5 * cycle;
  return cycle * static_cast<double>(cycles(signal.rank())) * (input.tensor.holds<float>() ? 1 : 2);
}

}  // namespace weft::wavelets
