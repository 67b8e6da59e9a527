// The kernels that host code fills in itself, and hands to Kernels::launch().
#pragma once

#include <weft/sdk/flat.hpp>

#include <wavelets/kernels.hpp>
#include <wavelets/kernels/linear.hpp>

#include <variant>

namespace weft::wavelets {

template <template <class> class Kernel>
struct OverIndices {
  template <class T>
  using Of = Flattened<Kernel<T>>;
};

template <template <class> class... Kinds>
using InBothPrecisions = std::variant<Kinds<float>..., Kinds<double>...>;

struct AnyKernel {
  InBothPrecisions<OverIndices<Combine>::Of, QuadsToComplex, ComplexToQuads, AddSparse> kernel;
};

/// Calls kernel(i) for each i below `count`. `cost` is that of one index, as in a Range.
template <class Kernel>
void launch_over(Kernels& kernels, Index count, const Kernel& kernel, Index cost = 1) {
  for (const Range& range : flat_ranges(count, flat_width, cost))
    kernels.launch(range, {Flattened<Kernel>{kernel}});
}

}  // namespace weft::wavelets
