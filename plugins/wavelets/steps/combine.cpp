#include <wavelets/steps/combine.hpp>

#include <wavelets/kernels/launch.hpp>

namespace weft::wavelets {

void combine(Kernels& kernels, const std::vector<WeightedArray>& terms, const Tensor& sum) {
  visit_float_type(sum.dtype(), [&]<class T>(T) {
    Combine<T> kernel{.from = {}, .weights = {}, .count = 0, .to = sum.data<T>()};
    for (const WeightedArray& term : terms) {
      kernel.from[kernel.count] = term.array.data<T>();
      kernel.weights[kernel.count++] = static_cast<T>(term.weight);
      if (kernel.count < std::ssize(kernel.from) && &term != &terms.back()) continue;
      launch_over(kernels, sum.size(), kernel);
      kernel = {.from = {kernel.to}, .weights = {1}, .count = 1, .to = kernel.to};
    }
  });
}

}  // namespace weft::wavelets
