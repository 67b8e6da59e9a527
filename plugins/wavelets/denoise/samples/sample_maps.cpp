#include <wavelets/denoise/samples/sample_maps.hpp>

#include <wavelets/kernels/launch.hpp>

namespace weft::wavelets {
namespace {

template <class T>
void map_samples(Kernels& kernels, const Tensor& to, const MapSamples<T>& kernel) {
  launch_over(kernels, to.size(), kernel, 2);
}

void map_counts(Kernels& kernels, SampleFunction function, const Tensor& from, const Tensor& to,
                const PhotonCounts& counts) {
  visit_float_type(to.dtype(), [&]<class T>(T) {
    map_samples<T>(kernels, to,
                   {function, from.data<T>(), to.data<T>(), static_cast<T>(counts.gain),
                    static_cast<T>(counts.offset),
                    static_cast<T>(std::pow(counts.read_noise / counts.gain, 2))});
  });
}

}  // namespace

void PhotonCounts::stabilise(Kernels& kernels, const Tensor& samples,
                             const Tensor& stabilised) const {
  map_counts(kernels, SampleFunction::anscombe, samples, stabilised, *this);
}

void PhotonCounts::restore(Kernels& kernels, const Tensor& stabilised) const {
  map_counts(kernels, SampleFunction::unbiased_inverse, stabilised, stabilised, *this);
}

void capped_square(Kernels& kernels, const Tensor& from, double cap, double weight,
                   const Tensor& to) {
  visit_float_type(to.dtype(), [&]<class T>(T) {
    map_samples<T>(kernels, to,
                   {.function = SampleFunction::capped_square,
                    .from = from.data<T>(),
                    .to = to.data<T>(),
                    .weight = static_cast<T>(weight),
                    .cap = static_cast<T>(cap)});
  });
}

void copy_known_samples(Kernels& kernels, const Tensor& marked, const Tensor& to) {
  visit_float_type(to.dtype(), [&]<class T>(T) {
    map_samples<T>(kernels, to, {SampleFunction::known_samples, marked.data<T>(), to.data<T>()});
  });
}

}  // namespace weft::wavelets
