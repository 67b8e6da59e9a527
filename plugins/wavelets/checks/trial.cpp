#include "wavelets/checks/trial.hpp"

#include <bit>
#include <list>

namespace weft::test {

WaveletTrial WaveletTrial::random(Random& random, const Shape& shape, oracle::Wavelet wavelet) {
  const int ndim = static_cast<int>(shape.size());
  while (wavelet.axes.empty()) {
    for (int axis = 0; axis < ndim; ++axis) {
      if (shape[axis] > 1 && wavelet.axes.size() < 3 && random.real() < 0.75)
        wavelet.axes.push_back(axis);
    }
  }
  Index most = 7;
  for (const int axis : wavelet.axes)
    most = std::min<Index>(most, std::bit_width<std::uint64_t>(shape[axis] - 1));
  wavelet.levels = static_cast<int>(random.between(1, most));
  const std::array types{dtype_of<double>(), dtype_of<double>(), dtype_of<float>(),
                         dtype_of<std::uint8_t>()};
  // Extrapolating level after level leaves too few of a float's digits to compare.
  const bool amplifies = wavelet.mode == "smooth" || wavelet.mode == "antireflect";
  return {random_array(random, shape), wavelet, types.at(amplifies ? 0 : random.between(0, 3)),
          random.real() < 0.15, random.real() < 0.5};
}

std::string WaveletTrial::find_fault(const Runner& run) const {
  const TypedArray input(signal, dtype, is_column_major);
  Options options = wavelet.options();
  options.insert(options.end(), more_options.begin(), more_options.end());
  const TransformOutput forward =
      run("dwt", {input.tensor()}, options, is_packed ? "packed" : "output");
  const double tolerance = wavelet.dec_lo.empty() ? 0 : forward.dtype.bits == 32 ? 3e-5 : 1e-10;
  const auto fault = [&](const std::string& what, const Array& found, const Array& expected,
                         double scale) {
    const double error = max_difference(found, expected);
    return error <= tolerance * scale
               ? ""
               : concat(what, " is off by ", error, " for ", join(signal.shape, "x"), ' ',
                        name_of(dtype), ", ", wavelet.dec_lo.size(), " taps, ", wavelet.mode, ", ",
                        wavelet.levels, " levels, axes ", join(wavelet.axes, ","), '\n');
  };

  const Arrays bands = oracle::decompose(signal, wavelet);
  const Array packed = oracle::pack(bands, wavelet);
  const double scale = std::max(packed.largest(), signal.largest());
  std::string faults = is_packed ? fault("the packed array", forward.array, packed, scale) : "";
  for (const auto& [name, band] : is_packed ? Arrays() : bands) {
    faults +=
        fault(name, forward.arrays.contains(name) ? forward.arrays.at(name) : Array(), band, scale);
  }
  if (!faults.empty()) return faults;

  Data back = forward.as_input();
  std::list<TypedArray> typed;
  const auto retype = [&](Tensor& tensor) {
    if (tensor) tensor = typed.emplace_back(Array(tensor), forward.dtype, is_column_major).tensor();
  };
  retype(back.tensor);
  for (auto& band : back.arrays) retype(band.second);
  const Array expected = oracle::reconstruct(bands, wavelet, signal.shape);
  return fault("the inverse", run("idwt", back, {{"inexact", true}}).array, expected,
               std::max(scale, expected.largest()));
}

}  // namespace weft::test
