#include <wavelets/continuous/scale_filters.hpp>

#include <wavelets/arrays/convert.hpp>

namespace weft::wavelets::continuous {

ScaleFilters::ScaleFilters(Kernels& kernels, const Setup& setup, std::span<const Scale> scales)
    : kernels_(kernels), setup_(setup) {
  while (!scales.empty()) {
    const Blocking blocking = blocking_for(setup, scales[0].scale);
    std::size_t count = 1;
    while (count < scales.size() && blocking_for(setup, scales[count].scale) == blocking) ++count;
    groups_.push_back({blocking, make_filters(scales.first(count), blocking.length)});
    kernels.convolver().prepare(scratch(), groups_.back().filters.view, setup.method->gives_taps());
    scales = scales.subspan(count);
  }
}

DeviceTensor ScaleFilters::make_filters(std::span<const Scale> scales, Index length) const {
  const Shape shape{std::ssize(scales), length};
  DeviceTensor filters = kernels_.allocate(Storage::scratch, setup_.complex_dtype(), shape);
  const DeviceTensor on_host =
      kernels_.is_host() ? filters
                         : kernels_.allocate(Storage::host_scratch, setup_.complex_dtype(), shape);
  kernels_.on_host(std::ssize(scales), [&](Index i) {
    visit_float_type(setup_.real_dtype, [&]<class T>(T) {
      const std::span row(reinterpret_cast<std::complex<T>*>(on_host.view.bytes()) + i * length,
                          length);
      std::memset(static_cast<void*>(row.data()), 0, row.size_bytes());
      const double weight = 1 / static_cast<double>(length);
      setup_.method->for_each_term(scales[i].scale, length,
                                   [&](Index k, std::complex<double> term) {
                                     row[k & (length - 1)] += std::complex<T>(weight * term);
                                   });
    });
  });
  if (!kernels_.is_host())
    kernels_.upload(filters.view.bytes(), on_host.view.bytes(), filters.storage->size());
  return filters;
}

void ScaleFilters::apply(Stretch stretch) const {
  const Index row_bytes = stretch.filter_stride * (setup_.dtype().bits / 8);
  for (const Group& group : groups_) {
    kernels_.convolver().convolve(scratch(), group.filters.view, group.blocking, stretch);
    stretch.output =
        static_cast<std::byte*>(stretch.output) + group.filters.view.shape(0) * row_bytes;
  }
}

}  // namespace weft::wavelets::continuous
