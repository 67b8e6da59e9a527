// Runs kernels over a rank's own particles, one at a time or in packs.
#pragma once

#include <weft/sdk/flat.hpp>

#include <flip/particles/particles.hpp>

namespace weft::flip {

template <class Ex>
inline constexpr int pack_size = Ex::shares_host_memory ? 8 : 1;

/// Adapts kernel(first particle, count) to be called with the number of a pack.
template <int lanes, class Kernel>
struct PerPack {
  Kernel kernel;
  Interval particles;

  WEFT_KERNEL auto operator()(Index pack) const {
    const Index first = particles.begin + pack * lanes;
    return kernel(first, static_cast<int>(lesser<Index>(particles.end - first, lanes)));
  }
};

/// Adapts kernel(particle) to be called on a pack. It counts the particles for which the kernel
/// returns true.
template <class Kernel>
struct PerParticle {
  Kernel kernel;

  WEFT_KERNEL double operator()(Index first, int count) const {
    int found = 0;
    WEFT_ROLLED
    for (Index p = first; p < first + count; ++p) {
      if constexpr (std::is_void_v<decltype(kernel(p))>) {
        kernel(p);
      } else {
        found += kernel(p) ? 1 : 0;
      }
    }
    return found;
  }
};

/// Adapts kernel(i) to be called on the rows of flat_ranges(), which threads can share.
template <class Kernel>
struct InRows {
  static constexpr Index row_length = 1024;

  Kernel kernel;

  WEFT_KERNEL auto operator()(Index x, Index row, Index /*plane*/) const {
    return kernel(row * row_length + x);
  }
};

/// Calls kernel(i) for each i below `count`.
template <Executor Ex, class Kernel>
void for_each_item(Ex& ex, Index count, const Kernel& kernel, Index cost = 1) {
  for (const Range& range : ranges_for<Ex>(count, InRows<Kernel>::row_length, cost))
    ex.for_each(range, InRows<Kernel>{kernel});
}

template <Executor Ex, class Kernel>
void for_each_pack(Ex& ex, const Particles& particles, const Kernel& kernel) {
  for_each_item(ex, ceil_div(particles.own().size(), pack_size<Ex>),
                PerPack<pack_size<Ex>, Kernel>{kernel, particles.own()}, 100);
}

template <Executor Ex, class Kernel>
void for_each_particle(Ex& ex, const Particles& particles, const Kernel& kernel) {
  for_each_pack(ex, particles, PerParticle<Kernel>{kernel});
}

/// Reduces over this rank alone.
template <Executor Ex, class Reduction, class Kernel>
double reduce_own_packs(Ex& ex, const Particles& particles, Reduction reduction,
                        const Kernel& kernel) {
  using Rows = InRows<PerPack<pack_size<Ex>, Kernel>>;
  const Index packs = ceil_div(particles.own().size(), pack_size<Ex>);
  return reduce(ex, flat_ranges(packs, Rows::row_length, 10), reduction,
                Rows{{kernel, particles.own()}});
}

/// Gives kernel(i) for i below `count`, and 0 for the rest of the last row.
template <class Kernel>
struct ZeroPadded {
  Kernel kernel;
  Index count;

  WEFT_KERNEL double operator()(Index i) const { return i < count ? kernel(i) : 0; }
};

/// As reduce_own_packs(), and leaves the result in the executor's memory.
template <Executor Ex, class Reduction, class Kernel>
void reduce_own_packs_to(Ex& ex, const Particles& particles, Reduction reduction,
                         const Kernel& kernel, double* result) {
  using Rows = InRows<ZeroPadded<PerPack<pack_size<Ex>, Kernel>>>;
  const Index packs = ceil_div(particles.own().size(), pack_size<Ex>);
  const Range rows{
      .x = {0, Rows::row_length}, .y = {0, ceil_div(packs, Rows::row_length)}, .cost = 10};
  reduce_then(ex, rows, reduction, Rows{{{kernel, particles.own()}, packs}}, Store{result});
}

/// The number of this rank's particles for which kernel(particle) returns true.
template <Executor Ex, class Kernel>
Index count_particles(Ex& ex, const Particles& particles, const Kernel& kernel) {
  return static_cast<Index>(reduce_own_packs(ex, particles, Sum{}, PerParticle<Kernel>{kernel}));
}

}  // namespace weft::flip
