#include <wavelets/denoise/samples/noise_map.hpp>

#include <wavelets/arrays/statistics.hpp>

namespace weft::wavelets {

void check_noise_map(const Tensor& map) {
  if (map.is_complex()) throw InputError("--noise-map takes real numbers");
  if (range_of(map).least < 0)
    throw InputError("--noise-map has negative numbers; it needs standard deviations");
}

Tensor broadcast_noise_map(const Tensor& map, const Shape& shape, const std::vector<int>& axes) {
  if (map.shape() == shape) return map;
  Shape sides;
  Shape strides(shape.size());
  for (const int axis : axes) {
    strides[axis] = map.stride(static_cast<int>(sides.size()));
    sides.push_back(shape[axis]);
  }
  Shape given = map.shape();
  if (given.size() == sides.size() + 1 && given.back() == 1) given.pop_back();  // One channel.
  if (given == sides) return {map.bytes(), map.dtype(), shape, strides};
  throw InputError(concat("--noise-map is ", join(map.shape(), "x"), ", and must be ",
                          join(shape, "x"), sides != shape ? " or " + join(sides, "x") : ""));
}

}  // namespace weft::wavelets
