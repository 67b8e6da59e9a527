#include <wavelets/transforms/stored_bands.hpp>

#include <map>

namespace weft::wavelets {

Bands find_named_bands(const Data& input,
                       const std::vector<std::pair<std::string, Shape>>& expected,
                       const char* suspects) {
  std::map<std::string, Tensor> unused(input.arrays.begin(), input.arrays.end());
  Bands bands;
  for (const auto& [name, shape] : expected) {
    const auto found = unused.extract(name);
    if (!found) throw InputError(concat("the input has no band '", name, "'; check ", suspects));
    if (found.mapped().shape() != shape) {
      throw InputError(concat("the band '", name, "' is ", join(found.mapped().shape(), "x"),
                              ", but the transform makes it ", join(shape, "x"), "; check ",
                              suspects));
    }
    bands.push_back(found.mapped());
  }
  if (!unused.empty()) {
    throw InputError(
        concat("the array ", excerpt(unused.begin()->first),
               " is no band of this transform, and would be lost; take it out of the input"));
  }
  return bands;
}

bool to_real_numbers(Bands& bands) {
  const bool is_complex = bands[0].is_complex();
  for (Tensor& band : bands) {
    if (band.is_complex() != is_complex)
      throw InputError("some bands are complex and some are not; save them all in one type");
    band = band.as_real();
  }
  return is_complex;
}

}  // namespace weft::wavelets
