#include <wavelets/denoise/neighbourhoods.hpp>

#include <wavelets/arrays/slabs.hpp>
#include <wavelets/steps/filter_level.hpp>

namespace weft::wavelets {

DeviceTensor Neighbourhoods::filtered(
    const Tensor& plane, const Shape& shape,
    const std::function<AxisFilter(Index, Index)>& filter_for) const {
  std::vector<AxisFilter> filters;
  for (const Index from : whole_shape(plane)) {
    const int axis = static_cast<int>(filters.size());
    AxisFilter& filter = filters.emplace_back(filter_for(from, shape[axis]));
    filter.axis = axis;
    filter.boundary = {from, Mode::symmetric};
    filter.results = shape[axis];
  }
  DeviceTensor result = allocate(shape);
  filter_level(on_.kernels, on_.ranks, filters, {plane}, {result.view});
  return result;
}

DeviceTensor Neighbourhoods::local_mean(const Tensor& plane, int width, Index spacing) const {
  const std::vector taps(width, 1.0 / width);
  return filtered(plane, whole_shape(plane), [&](Index, Index) {
    return AxisFilter{.terms = {centred_terms(taps, spacing)}};
  });
}

DeviceTensor Neighbourhoods::coarser(const Tensor& plane, const Shape& shape, int level) const {
  if (shape == whole_shape(plane)) return local_mean(plane, 3, Index{1} << (level - 1));
  constexpr std::array taps{0.125, 0.375, 0.375, 0.125};
  return filtered(plane, shape, [&](Index from, Index to) {
    return AxisFilter{.terms = {terms_of(taps, from / 2 - to - 1 + from % 2)}, .step = 2};
  });
}

DeviceTensor Neighbourhoods::finer(const DeviceTensor& plane, const Shape& shape) const {
  if (shape == whole_shape(plane.view)) return plane;
  return filtered(plane.view, shape, [](Index from, Index to) {
    const std::vector<Term> copy{{0, 1}};
    return AxisFilter{
        .terms = {copy, copy}, .phases = 2, .skip = greater<Index>(from - ceil_div(to, 2), 0)};
  });
}

}  // namespace weft::wavelets
