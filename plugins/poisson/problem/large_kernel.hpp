// Launches a kernel that holds several pictures or sets. On a GPU it stays in memory, since its
// members would not fit the registers that hold a kernel's arguments.
#pragma once

#include <weft/sdk/executor.hpp>

namespace weft::poisson {

template <class Kernel>
struct KernelInMemory {
  const Kernel* kernel;

  WEFT_KERNEL void operator()(Index x, Index y, Index plane) const { (*kernel)(x, y, plane); }
};

template <Executor Ex, class Kernel>
void for_each_with_large(Ex& ex, const Range& range, const Kernel& kernel) {
  if constexpr (Ex::shares_host_memory) {
    ex.for_each(range, kernel);
  } else {
    const Buffer<Kernel> copy(ex.arena(), 1);
    ex.upload(copy.data(), &kernel, copy.bytes());
    ex.for_each(range, KernelInMemory<Kernel>{copy.data()});
  }
}

}  // namespace weft::poisson
