#include <wavelets/steps/axis_by_axis.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/steps/adjoint.hpp>

namespace weft::wavelets {

Pyramid AxisByAxis::halves_for(const Layout& step, int a, int key, const Bands& by_key) const {
  const Shape shape = step.shape_of(1, 0);
  Pyramid halves;
  for (const int half : {2 * key, 2 * key + 1}) {
    halves.add(a + 1 == layout_.rank() && by_key[half].is_dense()
                   ? DeviceTensor{by_key[half], nullptr}
                   : allocate_rows(kernels_, Storage::scratch, by_key[0].dtype(), shape,
                                   own_rows(ranks_, shape[0])));
  }
  return halves;
}

void AxisByAxis::split_from(int a, int key, const Tensor& signal, const Bands& by_key) const {
  if (a == layout_.rank()) {
    if (!by_key[key].is_dense()) copy_array(kernels_, signal, by_key[key]);
    return;
  }
  const Layout step = layout_.along(a, whole_shape(signal), 1);
  const Pyramid halves = halves_for(step, a, key, by_key);
  if (is_adjoint_) {
    adjoint_of_synthesis(kernels_, ranks_, step, signal, halves.bands);
  } else {
    Cascade(kernels_, ranks_, step, signal.dtype()).decompose(signal, halves.bands);
  }
  for (const int high : {0, 1}) split_from(a + 1, 2 * key + high, halves.bands[high], by_key);
}

void AxisByAxis::merge_from(int a, int key, const Bands& by_key, const Tensor& signal) const {
  if (a == layout_.rank()) {
    if (!by_key[key].is_dense()) copy_array(kernels_, by_key[key], signal);
    return;
  }
  const Layout step = layout_.along(a, whole_shape(signal), 1);
  const Pyramid halves = halves_for(step, a, key, by_key);
  for (const int high : {0, 1}) merge_from(a + 1, 2 * key + high, by_key, halves.bands[high]);
  if (is_adjoint_) {
    adjoint_of_analysis(kernels_, ranks_, step, halves.bands, signal);
  } else {
    Cascade(kernels_, ranks_, step, signal.dtype()).reconstruct(halves.bands, signal);
  }
}

}  // namespace weft::wavelets
