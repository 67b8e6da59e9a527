#include "wavelets/checks/decomposition_trial.hpp"

#include <weft/options.hpp>

#include <algorithm>

namespace weft::test {
namespace {

/// The name of a detail has a d or a w, and ends in its level.
Arrays with_gains(Arrays bands, const std::vector<double>& gains) {
  if (gains.empty()) return bands;
  for (auto& [name, band] : bands) {
    const bool is_detail = name.find_first_of("dw") != std::string::npos;
    const double gain = is_detail ? gains.at(name.back() - '1') : gains.back();
    for (double& value : band.values) value *= gain;
  }
  return bands;
}

}  // namespace

void randomise(TransformOutput& output, Random& random) {
  for (auto& [name, band] : output.arrays) band = random_array(random, band.shape);
}

std::string DecompositionTrial::find_fault(const Runner& run, Random& random) const {
  Shape real_shape = shape;
  if (is_complex) real_shape.push_back(2);
  const Array signal = random_array(random, real_shape);
  const TypedArray typed(signal, dtype);
  const Tensor input = is_complex ? typed.tensor().as_complex() : typed.tensor();
  TransformOutput found = run(transform.operation, {input}, transform.options);

  const bool is_single =
      found.dtype.bits == (found.complex_names.size() < found.arrays.size() ? 32 : 64);
  const auto fault = [&](const std::string& what, const Array& given, const Array& expected) {
    const double error = max_difference(given, expected);
    const double scale = std::max(expected.largest(), 255.0);
    return error <= (is_single ? 3e-5 : transform.tolerance) * scale
               ? ""
               : concat(what, " is off by ", error, " for ", join(shape, "x"), ' ',
                        name_of(input.dtype()), ' ', to_string(transform.options), '\n');
  };
  const Arrays expected = transform.analyse(signal);
  std::string faults = found.arrays.size() > expected.size() ? "there are too many bands\n" : "";
  for (const auto& [name, band] : expected) faults += fault(name, found.arrays[name], band);
  if (!faults.empty()) return faults;

  randomise(found, random);
  Options options = transform.inverse_options;
  options.emplace_back("precision", is_single ? "float32" : "float64");
  if (!gains.empty()) options.emplace_back("gains", Value::List(gains.begin(), gains.end()));
  const TransformOutput back = run('i' + transform.operation, found.as_input(), options);
  if (back.complex_names.empty() == is_complex) return "the inverse has the wrong type\n";
  return fault("the inverse", back.array,
               transform.synthesise(with_gains(found.arrays, gains), real_shape));
}

}  // namespace weft::test
