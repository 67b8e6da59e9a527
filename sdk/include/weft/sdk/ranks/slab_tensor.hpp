// Takes a rank's rows from a port's tensor into a Grid, and back.
#pragma once

#include <weft/sdk/memory/device_tensor.hpp>
#include <weft/sdk/ranks/slab.hpp>

#include <vector>

namespace weft {

/// Copies each point from one field to another.
template <class T>
struct CopyField {
  Field<T> from, to;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const { to(x, y) = from(x, y); }
};

/// A grid with this rank's rows of `whole`, which is in host memory and may have any strides. Its
/// numbers are converted to T. Throws InputError unless it has the slab's height and width.
template <class T, Executor Ex>
Grid<T> to_grid(const Slab<Ex>& slab, const Tensor& whole) {
  const Index width = slab.width();
  if (whole.shape(0) != slab.height() || whole.shape(1) != width ||
      whole.size() != slab.height() * width) {
    throw InputError(concat("an array must have the shape ", slab.height(), 'x', width, ", not ",
                            join(whole.shape(), "x")));
  }
  Grid<T> grid = slab.template grid<T>();
  const Interval rows = slab.rows();
  if (rows.empty()) return grid;
  std::vector<T> values(rows.size() * width);
  const Field<T> on_host{values.data(), rows.begin, width};
  visit_type(whole, [&]<class Given>(Given) {
    const Given* given = whole.data<Given>();
    for (Index y = rows.begin; y < rows.end; ++y) {
      for (Index x = 0; x < width; ++x)
        on_host(x, y) = static_cast<T>(given[y * whole.stride(0) + x * whole.stride(1)]);
    }
  });
  const Buffer<T> dense = upload(slab.executor(), values);
  slab.for_each(slab.range(), CopyField<T>{{dense.data(), rows.begin, width}, grid});
  return grid;
}

/// This rank's rows of a grid, dense in host memory, and marked as a part of the whole. It suits an
/// output or a checkpoint.
template <class T, Executor Ex>
DeviceTensor to_host(const Slab<Ex>& slab, const Context& context, const Grid<T>& grid) {
  const Interval rows = slab.rows();
  DeviceTensor part =
      allocate_output(slab.executor(), context, dtype_of<T>(), {rows.size(), slab.width()});
  part.view = part.view.as_part(0, rows.begin, slab.height());
  if (!rows.empty())
    slab.for_each(slab.range(),
                  CopyField<T>{grid, {part.view.data<T>(), rows.begin, slab.width()}});
  return to_host(slab.executor(), context, part);
}

}  // namespace weft
