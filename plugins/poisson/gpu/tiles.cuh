// `--method grid` on a GPU: a block does several half-sweeps of a tile in shared memory, for one
// pass through global memory.
//
// A half-sweep computes one colour from the other alone. So an odd number of them, A B A ... A,
// reads only the colour B and need only store the colour A. A launch therefore reads one array and
// writes the other, and blocks cannot race although their halos overlap. Seven half-sweeps move 16
// bytes for each point, times 1.6 for the halo, where seven plain launches would move 84.
#pragma once

#include <poisson/sweeps/grid_solver.hpp>

#include <executors/gpu/executor.cuh>

namespace weft::poisson::kernels {

/// A tile's size, in the columns of one colour. Each half-sweep leaves one more pixel of its edge
/// out of date.
struct TileShape {
  static constexpr int max_half_sweeps = 7;
  static constexpr int halo_rows = max_half_sweeps;
  static constexpr int halo_columns = max_half_sweeps / 2 + 1;
  static constexpr Index bytes_per_point = 4 * sizeof(float);  ///< u and f of both colours.

  int rows, columns;

  [[nodiscard]] WEFT_KERNEL int stored_rows() const { return rows + 2 * halo_rows; }
  [[nodiscard]] WEFT_KERNEL int stored_columns() const { return columns + 2 * halo_columns; }
  [[nodiscard]] WEFT_KERNEL int stored() const { return stored_rows() * stored_columns(); }
};

/// `half_sweeps` is odd. The first and the last of them relax the colour of `a`.
template <class Relax>
__global__ void __launch_bounds__(gpu::max_block_size)
    relax_tiles(Range range, Relax a, Relax b, TileShape tile, int half_sweeps) {
  const Index tiles_across = ceil_div(range.x.size(), tile.columns);
  const Index left = range.x.begin + blockIdx.x % tiles_across * tile.columns - tile.halo_columns;
  const Index top = range.y.begin + blockIdx.x / tiles_across * tile.rows - tile.halo_rows;
  const Index plane = blockIdx.y;
  const int pitch = tile.stored_columns();

  // Divides among the threads the stored points that lie inside the given margins.
  const auto for_points = [&](int margin_rows, int margin_columns, const auto& visit) {
    for (int y = margin_rows + threadIdx.y; y < tile.stored_rows() - margin_rows; y += blockDim.y) {
      for (int i = margin_columns + threadIdx.x; i < pitch - margin_columns; i += blockDim.x) {
        visit(i, y, y * pitch + i);
      }
    }
  };
  const auto in_range = [&](int i, int y) {
    return range.y.contains(top + y) && range.row(top + y).contains(left + i);
  };

  auto* u_a = static_cast<float*>(gpu::shared_memory());
  float* u_b = u_a + tile.stored();
  float* f_a = u_b + tile.stored();
  float* f_b = f_a + tile.stored();
  for_points(0, 0, [&](int i, int y, int at) {
    const bool inside = in_range(i, y);
    u_a[at] = 0;
    u_b[at] = inside ? b.u(left + i, top + y, plane) : 0;
    f_a[at] = inside ? a.f(left + i, top + y, plane) : known_pixel;
    f_b[at] = inside ? b.f(left + i, top + y, plane) : known_pixel;
  });

  const auto relax = [&](const Relax& kernel, int half_sweep, const float* f,
                         const float* u_opposite, float* u) {
    const int top_parity = static_cast<int>(parity(kernel.colour, top));
    __syncthreads();
    for_points(half_sweep + 1 + tile.max_half_sweeps - half_sweeps, 1, [&](int i, int y, int at) {
      const int right = at + ((top_parity + y) & 1);
      const float sum = (u_opposite[at - pitch] + u_opposite[at + pitch]) +
                        (u_opposite[right - 1] + u_opposite[right]);
      // Weights are not stored beyond the range.
      u[at] = is_nan(f[at]) ? 0 : kernel.relaxed(left + i, top + y, f[at] + sum);
    });
  };
  relax(a, 0, f_a, u_b, u_a);
  for (int half_sweep = 1; half_sweep < half_sweeps; half_sweep += 2) {
    relax(b, half_sweep, f_b, u_a, u_b);
    relax(a, half_sweep + 1, f_a, u_b, u_a);
  }

  __syncthreads();
  for_points(tile.halo_rows, tile.halo_columns, [&](int i, int y, int at) {
    if (in_range(i, y)) a.u(left + i, top + y, plane) = u_a[at];
  });
}

/// The default is 46 by 64 points with the halo, which just fits in 48 KB.
inline TileShape tile_shape_for(const gpu::Device& device, Tile wanted) {
  const Index rows = wanted.rows > 0 ? wanted.rows : 32;
  const Index columns = wanted.columns > 0 ? wanted.columns : 56;
  const Index points = (rows + 2 * TileShape::halo_rows) * (columns + 2 * TileShape::halo_columns);
  const auto limit = static_cast<Index>(device.properties().sharedMemPerBlock);
  if (points > limit / TileShape::bytes_per_point) {
    throw InputError(concat("a tile of ", rows, " rows and ", 2 * columns, " columns needs ",
                            ceil_div(points, 1024 / TileShape::bytes_per_point),
                            " KB of shared memory, and ", device.properties().name, " has ",
                            limit / 1024, "; lower --grid-x or --grid-y"));
  }
  return {static_cast<int>(rows), static_cast<int>(columns)};
}

/// Overrides the run_half_sweeps() of grid_solver.hpp. Both launches have the same range.
template <class Relax>
void run_half_sweeps(gpu::GpuExecutor& device, const Launch<Relax>& first,
                     const Launch<Relax>& second, Index count, Tile wanted) {
  const Range& range = first.range;
  const TileShape tile = tile_shape_for(device, wanted);
  if (range.y.empty()) return;
  const dim3 blocks(ceil_div(range.x.size(), tile.columns) * ceil_div(range.y.size(), tile.rows),
                    range.planes);
  const auto across = lesser<Index>(device.block_size(), 64);
  const dim3 threads(across, device.block_size() / across);

  for (Index half_sweep = 0; half_sweep < count;) {
    // The last half-sweep gets a launch of its own, so that both colours end up stored.
    const auto most = lesser<Index>(count - 1 - half_sweep, TileShape::max_half_sweeps);
    const int half_sweeps = static_cast<int>(greater<Index>(most - 1, 0) / 2 * 2 + 1);
    const bool even = half_sweep % 2 == 0;
    device.launch(relax_tiles<Relax>, blocks, threads, TileShape::bytes_per_point * tile.stored(),
                  range, even ? first.kernel : second.kernel, even ? second.kernel : first.kernel,
                  tile, half_sweeps);
    half_sweep += half_sweeps;
  }
}

}  // namespace weft::poisson::kernels
