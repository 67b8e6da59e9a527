#include <wavelets/denoise/samples/sample_maps.hpp>

#include <wavelets/kernels/launch.hpp>

namespace weft::wavelets {
namespace {

void map_samples(Kernels& kernels, SampleFunction function, const Tensor& from, const Tensor& to,
                 const PhotonCounts& counts = {1, 0, 0}) {
  visit_float_type(to.dtype(), [&]<class T>(T) {
    launch_over(kernels, to.size(),
                MapSamples<T>{function, from.data<T>(), to.data<T>(), static_cast<T>(counts.gain),
                              static_cast<T>(counts.offset),
                              static_cast<T>(counts.read_noise > 0
                                                 ? std::pow(counts.read_noise / counts.gain, 2)
                                                 : 0)},
                2);
  });
}

}  // namespace

void PhotonCounts::stabilise(Kernels& kernels, const Tensor& samples,
                             const Tensor& stabilised) const {
  map_samples(kernels, SampleFunction::anscombe, samples, stabilised, *this);
}

void PhotonCounts::restore(Kernels& kernels, const Tensor& stabilised) const {
  map_samples(kernels, SampleFunction::unbiased_inverse, stabilised, stabilised, *this);
}

void capped_square(Kernels& kernels, const Tensor& from, double cap, double weight,
                   const Tensor& to) {
  map_samples(kernels, SampleFunction::capped_square, from, to, {weight, cap, 0});
}

void copy_known_samples(Kernels& kernels, const Tensor& marked, const Tensor& to) {
  map_samples(kernels, SampleFunction::known_samples, marked, to);
}

}  // namespace weft::wavelets
