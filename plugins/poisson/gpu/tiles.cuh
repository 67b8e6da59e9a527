// `--method grid` on a GPU: several turns of a tile in shared memory for one pass through the
// device's.
//
// A turn overwrites its colour from the other alone. So an odd number of turns, A B A ... A, needs
// only the Bs and leaves only As that matter: a launch reads one array and writes the other, and
// blocks cannot race though their halos overlap. Seven turns move 16 bytes for each point,
// times 1.6 for the halo, where seven plain launches would move 84.
#pragma once

#include <poisson/sweeps/grid_solver.hpp>

#include <executors/gpu/executor.cuh>

namespace weft::gpu {

/// In the columns of one colour. A tile's edge goes stale by a pixel with each turn.
struct TileShape {
  static constexpr int max_turns = 7;
  static constexpr int halo_rows = max_turns;
  static constexpr int halo_columns = max_turns / 2 + 1;

  int rows, columns;

  [[nodiscard]] WEFT_KERNEL int stored_rows() const { return rows + 2 * halo_rows; }
  [[nodiscard]] WEFT_KERNEL int stored_columns() const { return columns + 2 * halo_columns; }
  [[nodiscard]] WEFT_KERNEL int stored() const { return stored_rows() * stored_columns(); }
};

/// `turns` is odd. The first and the last relax a's colour.
template <class Relax>
__global__ void __launch_bounds__(max_block_size)
    relax_tiles(Range range, Relax a, Relax b, TileShape tile, int turns) {
  const Index tiles_across = ceil_div(range.x.size(), tile.columns);
  const Index left = range.x.begin + blockIdx.x % tiles_across * tile.columns - tile.halo_columns;
  const Index top = range.y.begin + blockIdx.x / tiles_across * tile.rows - tile.halo_rows;
  const Index plane = blockIdx.y;
  const int pitch = tile.stored_columns();

  // Shares out the stored points that are at least so far from the edge.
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

  auto* u_a = static_cast<float*>(shared_memory());
  float* u_b = u_a + tile.stored();
  float* f_a = u_b + tile.stored();
  float* f_b = f_a + tile.stored();
  for_points(0, 0, [&](int i, int y, int at) {
    const bool inside = in_range(i, y);
    u_a[at] = 0;
    u_b[at] = inside ? b.u(left + i, top + y, plane) : 0;
    f_a[at] = inside ? a.f(left + i, top + y, plane) : poisson::kernels::known_pixel;
    f_b[at] = inside ? b.f(left + i, top + y, plane) : poisson::kernels::known_pixel;
  });

  const auto relax = [&](const Relax& kernel, int turn, const float* f, const float* around,
                         float* u) {
    const int top_parity = static_cast<int>(poisson::parity(kernel.colour, top));
    __syncthreads();
    for_points(turn + 1 + tile.max_turns - turns, 1, [&](int i, int y, int at) {
      const int right = at + ((top_parity + y) & 1);
      const float sum =
          (around[at - pitch] + around[at + pitch]) + (around[right - 1] + around[right]);
      // Weights are not stored beyond the range.
      u[at] = is_nan(f[at]) ? 0 : kernel.relaxed(left + i, top + y, f[at] + sum);
    });
  };
  relax(a, 0, f_a, u_b, u_a);
  for (int turn = 1; turn < turns; turn += 2) {
    relax(b, turn, f_b, u_a, u_b);
    relax(a, turn + 1, f_a, u_b, u_a);
  }

  __syncthreads();
  for_points(tile.halo_rows, tile.halo_columns, [&](int i, int y, int at) {
    if (in_range(i, y)) a.u(left + i, top + y, plane) = u_a[at];
  });
}

template <bool touches_edge>
struct Tiled<poisson::kernels::RelaxGrid<touches_edge>> {
  using Relax = poisson::kernels::RelaxGrid<touches_edge>;

  /// Both launches have the same range.
  static void alternate(const Device& device, Index block_size, const Launch<Relax>& first,
                        const Launch<Relax>& second, Index count, Tile wanted) {
    const Range& range = first.range;
    const TileShape tile = shape_for(device, wanted);
    if (range.y.empty()) return;
    const dim3 blocks(ceil_div(range.x.size(), tile.columns) * ceil_div(range.y.size(), tile.rows),
                      range.planes);
    const auto across = lesser<Index>(block_size, 64);
    const dim3 threads(across, block_size / across);

    for (Index turn = 0; turn < count;) {
      // The last turn goes alone, so that the one before it is stored too.
      const auto most = lesser<Index>(count - 1 - turn, TileShape::max_turns);
      const int turns = static_cast<int>(greater<Index>(most - 1, 0) / 2 * 2 + 1);
      const bool even = turn % 2 == 0;
      device.launch(relax_tiles<Relax>, blocks, threads, bytes_per_point * tile.stored(), range,
                    even ? first.kernel : second.kernel, even ? second.kernel : first.kernel, tile,
                    turns);
      turn += turns;
    }
  }

 private:
  static constexpr Index bytes_per_point = 4 * sizeof(float);

  /// By default 46 by 64 points with the halo, which just fits 48 KB.
  static TileShape shape_for(const Device& device, Tile wanted) {
    const Index rows = wanted.rows > 0 ? wanted.rows : 32;
    const Index columns = wanted.columns > 0 ? wanted.columns : 56;
    const Index points =
        (rows + 2 * TileShape::halo_rows) * (columns + 2 * TileShape::halo_columns);
    const auto limit = static_cast<Index>(device.properties().sharedMemPerBlock);
    if (points > limit / bytes_per_point) {
      throw InputError(concat("a tile of ", rows, " rows and ", 2 * columns, " columns needs ",
                              ceil_div(points, 1024 / bytes_per_point),
                              " KB of shared memory, and ", device.properties().name, " has ",
                              limit / 1024, "; lower --grid-x or --grid-y"));
    }
    return {static_cast<int>(rows), static_cast<int>(columns)};
  }
};

}  // namespace weft::gpu
