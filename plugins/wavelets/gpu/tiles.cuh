// One level of a 2-D transform, with any filter: a block takes a tile and its halo into shared
// memory and does both axes there, so each number crosses the device's memory once each way.
#pragma once

#include <wavelets/kernels/pass.hpp>

#include <executors/gpu/executor.cuh>

namespace weft::wavelets::gpu {

using weft::gpu::Device;
using weft::gpu::shared_memory;

/// Adjacent elements that are loaded or stored in words of up to 16 bytes.
/// tests/plugins/wavelets/machine_code.sh looks for those words in the compiled kernels.
template <class T, int count>
struct alignas(lesser<std::size_t>(count * sizeof(T), 16)) Wide {
  std::array<T, count> at;

  __device__ void store_aligned(T* to) const { *reinterpret_cast<Wide*>(to) = *this; }

  // load() and store() are for global memory, and take any element's address.
#ifdef __HIPCC__

  /// AMD's wide words need only an element's alignment.
  typedef T Vector __attribute__((ext_vector_type(count), aligned(sizeof(T))));

  static __device__ Wide load(const T* from) {
    const Vector vector = *reinterpret_cast<const Vector*>(from);
    return __builtin_bit_cast(Wide, vector);
  }

  __device__ void store(T* to) const {
    *reinterpret_cast<Vector*>(to) = __builtin_bit_cast(Vector, *this);
  }

#else

  static __device__ Wide load(const T* from) {
    if (fits(from)) return *reinterpret_cast<const Wide*>(from);
    Wide narrow;
    WEFT_UNROLL
    for (int i = 0; i < count; ++i) narrow.at[i] = from[i];
    return narrow;
  }

  __device__ void store(T* to) const {
    if (fits(to)) return store_words(to);
    WEFT_UNROLL
    for (int i = 0; i < count; ++i) to[i] = at[i];
  }

 private:
  static __device__ bool fits(const T* address) {
    return reinterpret_cast<std::uintptr_t>(address) % alignof(Wide) == 0;
  }

  /// nvcc would merge a plain assignment with the loop in store(), and keep only the narrow stores.
  /// __stwb() is a write-back store that it leaves alone.
  __device__ void store_words(T* to) const {
#ifdef __CUDA_ARCH__
    if constexpr (std::is_same_v<T, double>) {
      WEFT_UNROLL
      for (int i = 0; i < count; i += 2)
        __stwb(reinterpret_cast<double2*>(to + i), make_double2(at[i], at[i + 1]));
    } else if constexpr (count == 4) {
      __stwb(reinterpret_cast<float4*>(to), make_float4(at[0], at[1], at[2], at[3]));
    } else {
      __stwb(reinterpret_cast<float2*>(to), make_float2(at[0], at[1]));
    }
#else
    store_aligned(to);
#endif
  }

#endif
};

inline constexpr int tile_threads = 256;

/// A tile's size, in coefficients or in pairs of samples.
struct TileShape {
  int rows, columns;

  /// The size of a tile's window of samples. A row has room to start on a multiple of 4.
  [[nodiscard]] WEFT_KERNEL int window_rows(int taps) const { return 2 * rows + taps - 2; }
  [[nodiscard]] WEFT_KERNEL int pitch(int taps) const {
    return static_cast<int>(round_up(2 * columns + taps + 1, 4));
  }

  /// The elements of shared memory: the window, and the tile's rows after the first axis is
  /// filtered. Synthesis stores the same, transposed.
  [[nodiscard]] Index shared_elements(int taps, bool is_synthesis) const {
    return is_synthesis ? window_rows(taps) * (4 * columns + taps - 2)
                        : (window_rows(taps) + 2 * rows) * pitch(taps);
  }
};

/// One level, cut into tiles. Each block takes one tile of one channel of one image.
template <class T>
struct TiledLevel {
  Filter<T> filter;
  Axis down, along;
  Index inner;
  T* signal;
  std::array<BandView, 4> bands;
  TileShape tile;
  Interval rows, columns;  ///< The coefficients, or pairs of samples, that the tiles cover.

  struct Block {
    Index batch, channel, top, left;
  };

  [[nodiscard]] WEFT_KERNEL Index tiles_down() const { return ceil_div(rows.size(), tile.rows); }
  [[nodiscard]] WEFT_KERNEL Index tiles_along() const {
    return ceil_div(columns.size(), tile.columns);
  }

  /// Consecutive blocks take the channels of one tile, and so share its cache lines.
  [[nodiscard]] __device__ Block block() const {
    const auto channels = static_cast<unsigned>(inner);
    const auto across = static_cast<unsigned>(tiles_along());
    const auto tall = static_cast<unsigned>(tiles_down());
    const unsigned number = blockIdx.x / channels;
    return {number / across / tall, blockIdx.x % channels,
            rows.begin + number / across % tall * tile.rows,
            columns.begin + number % across * tile.columns};
  }

  [[nodiscard]] __device__ T* sample(const Block& in, Index y, Index x) const {
    return signal + ((in.batch * down.samples + y) * along.samples + x) * inner + in.channel;
  }

  [[nodiscard]] __device__ T* coefficient(const Block& in, int key, Index y, Index x) const {
    const BandView& band = bands[key];
    return band.as<T>() + in.batch * band.batch_steps[0] + y * band.steps[0] + x * inner +
           in.channel;
  }
};

/// Divides a rectangle among the block's threads. Neighbouring threads take neighbours in a row.
template <class Visitor>
__device__ void for_each_point_of(int rows, int columns, const Visitor& visit) {
  for (int i = static_cast<int>(threadIdx.x); i < rows * columns; i += tile_threads) {
    visit(i / columns, i % columns);
  }
}

/// Analysis, for the modes whose extension is a multiple of one sample.
template <class T>
__global__ void __launch_bounds__(tile_threads) analyse_tiles(TiledLevel<T> level) {
  const auto block = level.block();
  const Filter<T>& filter = level.filter;
  const int pitch = level.tile.pitch(filter.length);
  const Index top = 2 * block.top - level.down.left_reach;
  const Index left = (2 * block.left - level.along.left_reach) & ~Index{3};
  const int skipped = static_cast<int>(2 * block.left - level.along.left_reach - left);
  auto* window = static_cast<T*>(shared_memory());
  T* halves = window + level.tile.window_rows(filter.length) * pitch;

  for_each_point_of(level.tile.window_rows(filter.length), pitch / 4, [&](int y, int quad) {
    const Extension row = level.down.sample(top + y);
    const Index x = left + 4 * quad;
    Wide<T, 4> four;
    if (level.inner == 1 && row.weight == 1 && x >= 0 && x + 4 <= level.along.samples) {
      four = Wide<T, 4>::load(level.sample(block, row.index, x));
    } else {
      WEFT_UNROLL
      for (int i = 0; i < 4; ++i) {
        const Extension column = level.along.sample(x + i);
        const auto weight = static_cast<T>(row.weight * column.weight);
        four.at[i] = weight != 0 ? weight * *level.sample(block, row.index, column.index) : 0;
      }
    }
    four.store_aligned(window + y * pitch + 4 * quad);
  });
  __syncthreads();

  // Even and odd columns are stored apart, so that filtering the rows meets no bank conflicts.
  const auto half = [&](int y, int x) -> T& {
    return halves[y * pitch + x % 2 * (pitch / 2) + x / 2];
  };
  for_each_point_of(level.tile.rows, pitch, [&](int k, int x) {
    const auto pair = filter([&](int j) { return window[(2 * k + j) * pitch + x]; });
    half(k, x) = pair.first;
    half(level.tile.rows + k, x) = pair.second;
  });
  __syncthreads();

  WEFT_UNROLL
  for (int high = 0; high < 2; ++high) {
    for_each_point_of(level.tile.rows, level.tile.columns, [&](int down, int along) {
      const Index y = block.top + down;
      const Index x = block.left + along;
      if (y >= level.down.count(high != 0) || x >= level.along.lows) return;
      const auto pair = filter(
          [&](int j) { return half(high * level.tile.rows + down, skipped + 2 * along + j); });
      *level.coefficient(block, 2 * high, y, x) = pair.first;
      if (x < level.along.highs) *level.coefficient(block, 2 * high + 1, y, x) = pair.second;
    });
  }
}

template <class T>
__global__ void __launch_bounds__(tile_threads) synthesise_tiles(TiledLevel<T> level) {
  const auto block = level.block();
  const Filter<T>& filter = level.filter;
  const int rows = level.tile.rows + filter.length / 2 - 1;
  const int columns = level.tile.columns + filter.length / 2 - 1;
  const int width = 2 * level.tile.columns;
  auto* halves = static_cast<T*>(shared_memory());  // Rows 2k and 2k + 1 are low[k] and high[k].
  T* windows = halves + 2 * rows * width;
  const auto window = [&](int key, int y, int x) -> T& {
    return windows[(key * rows + y) * columns + x];
  };

  for_each_point_of(rows, columns, [&](int y, int x) {
    WEFT_UNROLL
    for (int key = 0; key < 4; ++key) {
      window(key, y, x) =
          *level.coefficient(block, key, level.down.coefficient(block.top + y, key >= 2),
                             level.along.coefficient(block.left + x, key % 2 != 0));
    }
  });
  __syncthreads();

  for_each_point_of(2 * rows, level.tile.columns, [&](int y, int p) {
    const auto pair = filter([&](int j) { return window(y % 2 * 2 + j % 2, y / 2, p + j / 2); });
    Wide<T, 2>{{pair.first, pair.second}}.store_aligned(halves + y * width + 2 * p);
  });
  __syncthreads();

  for_each_point_of(level.tile.rows, width, [&](int p, int i) {
    const Index y = level.down.first_of_pair(block.top + p);
    const Index x = level.along.first_of_pair(block.left) + i;
    if (x < 0 || x >= level.along.samples || y >= level.down.samples) return;
    const auto pair = filter([&](int j) { return halves[(2 * p + j) * width + i]; });
    if (y >= 0) *level.sample(block, y, x) = pair.first;
    if (y + 1 < level.down.samples) *level.sample(block, y + 1, x) = pair.second;
  });
}

/// Returns false, and does nothing, if these kernels cannot take the level.
template <class T>
bool run_tiles(const Device& device, const Pass& pass, TileShape tile) {
  const Level& level = pass.levels[0];
  const Axis& down = level.axes[0];
  const Axis& along = level.axes[1];
  const std::size_t bytes = tile.shared_elements(down.taps, pass.is_synthesis) * sizeof(T);
  const bool extrapolates = along.mode == Mode::smooth || along.mode == Mode::antireflect;
  if (!level.is_planar() || level.inner > 4 || bytes > device.properties().sharedMemPerBlock ||
      (extrapolates && !pass.is_synthesis)) {
    return false;
  }
  const auto cover = [&](const Axis& axis) {
    return pass.is_synthesis ? axis.pairs_for({0, axis.samples}) : Interval{0, axis.lows};
  };
  const TiledLevel<T> tiled{pass.filter<T>(),
                            down,
                            along,
                            level.inner,
                            static_cast<T*>(level.signal),
                            {level.bands[0], level.bands[1], level.bands[2], level.bands[3]},
                            tile,
                            cover(down),
                            cover(along)};
  const Index blocks = level.batches[0] * tiled.tiles_down() * tiled.tiles_along() * level.inner;
  if (blocks * tile_threads >= Index{1} << 32) return false;  // HIP counts threads in 32 bits.
  if (!pass.is_dry_run) {
    device.launch(pass.is_synthesis ? synthesise_tiles<T> : analyse_tiles<T>, dim3(blocks),
                  dim3(tile_threads), bytes, tiled);
  }
  return true;
}

}  // namespace weft::wavelets::gpu
