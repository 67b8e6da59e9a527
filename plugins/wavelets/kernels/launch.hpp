// The kernels that host code fills in itself, and hands to Kernels::launch().
#pragma once

#include <weft/sdk/flat.hpp>

#include <wavelets/kernels.hpp>
#include <wavelets/kernels/linear.hpp>
#include <wavelets/kernels/shrinkage_rules.hpp>

#include <variant>

namespace weft::wavelets {

template <class T>
using KernelsOfType =
    std::variant<Flattened<Combine<T>>, QuadsToComplex<T>, ComplexToQuads<T>, AddSparse<T>,
                 Flattened<MapSamples<T>>, Flattened<StoreEnergies<T, 1>>,
                 Flattened<StoreEnergies<T, 2>>, Flattened<ThresholdMagnitudes<T, 1>>,
                 Flattened<ThresholdMagnitudes<T, 2>>, Flattened<ShrinkBivariate<T, 1>>,
                 Flattened<ShrinkBivariate<T, 2>>, Flattened<ShrinkWiener<T, 1>>,
                 Flattened<ShrinkWiener<T, 2>>>;

/// Only its type is used.
template <class... First, class... Second>
std::variant<First..., Second...> either_of(std::variant<First...>, std::variant<Second...>);

struct AnyKernel {
  decltype(either_of(KernelsOfType<float>(), KernelsOfType<double>())) kernel;
};

/// Calls kernel(i) for each i below `count`. `cost` is that of one index, as in a Range.
template <class Kernel>
void launch_over(Kernels& kernels, Index count, const Kernel& kernel, Index cost = 1) {
  for (const Range& range : flat_ranges(count, flat_width, cost))
    kernels.launch(range, {Flattened<Kernel>{kernel}});
}

}  // namespace weft::wavelets
