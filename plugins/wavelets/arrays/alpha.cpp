#include <wavelets/arrays/alpha.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>

#include <algorithm>

namespace weft::wavelets {

bool has_transparent_pixels(const Tensor& alpha) {
  if (!alpha) return false;
  // Without its last axis, of one element, the array is walked in long lines.
  std::vector<Index> shape;
  std::vector<Index> strides;
  for (int axis = 0; axis + 1 < alpha.ndim(); ++axis) {
    shape.push_back(alpha.shape(axis));
    strides.push_back(alpha.stride(axis));
  }
  const Tensor plane(alpha.bytes(), alpha.dtype(), shape, strides);
  const Lines lines(plane, plane);
  return visit_type(plane, [&]<class T>(T) {
    for (Index line = 0; line < lines.count; ++line) {
      const T* values = plane.data<T>() + lines[line].a;
      for (Index i = 0; i < lines.length; ++i) {
        if (values[i * lines.a_step] <= 0) return true;
      }
    }
    return false;
  });
}

bool has_alpha(const std::vector<Index>& shape, const Options& attributes) {
  const bool* is_said = find_item<bool>(attributes, "has-alpha");
  return is_said != nullptr && *is_said && shape.size() > 1 && shape.back() > 1;
}

Tensor alpha_of(const Tensor& array, const Options& attributes) {
  if (!has_alpha(array.shape(), attributes)) return {};
  const int last = array.ndim() - 1;
  return array.slice(last, array.shape(last) - 1, 1);
}

Tensor without_alpha(const Tensor& array, const Options& attributes) {
  if (!has_alpha(array.shape(), attributes)) return array;
  const int last = array.ndim() - 1;
  return array.slice(last, 0, array.shape(last) - 1);
}

DeviceTensor with_transparent_pixels_black(Kernels& kernels, const Tensor& picture) {
  DeviceTensor copy = allocate_like(kernels, Storage::host_scratch, picture, picture.dtype());
  if (kernels.is_dry_run()) return copy;
  pack(picture, copy.view.bytes());
  const Index channels = picture.shape(picture.ndim() - 1);
  visit_type(picture, [&]<class T>(T) {
    T* const samples = copy.view.data<T>();
    for (Index end = channels, size = picture.size(); end <= size; end += channels) {
      if (samples[end - 1] <= 0) std::fill_n(samples + end - channels, channels, 0);
    }
  });
  return copy;
}

}  // namespace weft::wavelets
