// Runs kernels over this rank's cells of a region.
#pragma once

#include <flip/grid/slab.hpp>

namespace weft::flip {
namespace kernels {

template <class T>
struct ClearCell {
  Lattice lattice;
  T* data;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    data[lattice.index(x, line)] = T{};
  }
};

}  // namespace kernels

template <Executor Ex, class Kernel>
void for_each_cell(Ex& ex, const GridSlab& slab, const Region& region, const Kernel& kernel,
                   Index cost = 1) {
  ex.for_each(slab.range(region, slab.planes(), cost), kernel);
}

template <Executor Ex, class T>
void clear_cells(Ex& ex, const GridSlab& slab, const Region& region, const Cells<T>& field) {
  for_each_cell(ex, slab, region, kernels::ClearCell<T>{slab.lattice(), field.data});
}

/// Reduces over all ranks. The result does not depend on their number.
template <Executor Ex, class Reduction, class Kernel>
double reduce_cells(Ex& ex, const GridSlab& slab, const Region& region, Reduction reduction,
                    const Kernel& kernel) {
  const Range own = slab.range(region, slab.planes());
  return slab.combine<Reduction>(reduce_rows(ex, own, reduction, kernel), own.y);
}

}  // namespace weft::flip
