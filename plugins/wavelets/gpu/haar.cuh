// Up to five levels of a 2-D Haar transform in one kernel. It moves just the bytes of a copy, where
// a kernel for each level moves a third more.
//
// A block has 32 x 128 samples, and each thread 4 x 4 of them, so a warp moves whole rows in wide
// words. Two levels are done in registers, and the other three in shared memory.
#pragma once

#include <wavelets/gpu/tiles.cuh>

namespace weft::wavelets::gpu {

/// One level of a 2x2 block. It keeps the taps in registers: through a pointer, they would be
/// loaded again after each barrier.
template <class T>
struct HaarFilter {
  /// Four bands indexed by key, or the corners of a 2x2 block in row order.
  using Four = std::array<T, 4>;

  Four taps;

  __device__ explicit HaarFilter(const T* from) : taps{from[0], from[1], from[2], from[3]} {}

  /// Analysis filters the columns first and synthesis filters them last, as in every other kernel.
  [[nodiscard]] __device__ Four analyse(const Four& x) const {
    const auto left = step(x[0], x[2]);
    const auto right = step(x[1], x[3]);
    const auto low = step(left.first, right.first);
    const auto high = step(left.second, right.second);
    return {low.first, low.second, high.first, high.second};
  }

  [[nodiscard]] __device__ Four synthesise(const Four& c) const {
    const Four turned = analyse({c[0], c[2], c[1], c[3]});
    return {turned[0], turned[2], turned[1], turned[3]};
  }

  [[nodiscard]] __device__ Pair<T> step(T a, T b) const {
    return Filter<T>{taps.data(), 2, false}([&](int j) { return j == 0 ? a : b; });
  }
};

template <class T>
struct HaarPyramid {
  static constexpr int most_levels = 5;
  static constexpr int tile_rows = 32, tile_columns = 128;

  struct Band {
    T* data;
    Index batch_step, row_step;
  };

  const T* taps;
  int levels;
  Index rows, columns;  ///< Both are multiples of 2^levels.
  Band signal;
  std::array<std::array<Band, 4>, most_levels> bands;

  /// A thread's position in the bands of a level. Levels count from 1.
  struct Place {
    Index y, x;
    bool is_used;
    T* own;    ///< Its approximation, in shared memory.
    T* finer;  ///< The first of the four finer approximations that it is made from.
    int pitch;
  };

  [[nodiscard]] __device__ Place place_at(int level) const {
    const int tall = tile_rows >> level;
    const int wide = tile_columns >> level;
    const int down = static_cast<int>(threadIdx.x) / wide;
    const int along = static_cast<int>(threadIdx.x) % wide;
    const Index y = Index{blockIdx.y} * tall + down;
    const Index x = Index{blockIdx.x} * wide + along;
    // Each level has its own part of shared memory, so one barrier between levels is enough.
    T* const start = static_cast<T*>(shared_memory()) + shared_elements - 2 * tall * wide;
    return {y,
            x,
            down < tall && y < rows >> level && x < columns >> level,
            start + threadIdx.x,
            level > 2 ? start - 6 * tall * wide + 4 * down * wide + 2 * along : nullptr,
            2 * wide};
  }

  static constexpr int shared_elements = 2 * tile_threads;

  static __device__ T* at(const Band& band, Index y, Index x) {
    return band.data + blockIdx.z * band.batch_step + y * band.row_step + x;
  }
};

template <class T>
__global__ void __launch_bounds__(tile_threads) analyse_haar(HaarPyramid<T> haar) {
  using Four = typename HaarFilter<T>::Four;
  const HaarFilter<T> filter(haar.taps);
  WEFT_UNROLL
  for (int level = 2; level <= haar.most_levels; ++level) {
    if (level > haar.levels) break;
    if (level > 2) __syncthreads();
    const auto place = haar.place_at(level);
    if (!place.is_used) continue;

    Four block;
    if (level == 2) {
      std::array<Wide<T, 4>, 4> rows;
      WEFT_UNROLL
      for (int y = 0; y < 4; ++y)
        rows[y] = Wide<T, 4>::load(haar.at(haar.signal, 4 * place.y + y, 4 * place.x));
      WEFT_UNROLL
      for (int y = 0; y < 2; ++y) {
        const Four& above = rows[2 * y].at;
        const Four& below = rows[2 * y + 1].at;
        const Four left = filter.analyse({above[0], above[1], below[0], below[1]});
        const Four right = filter.analyse({above[2], above[3], below[2], below[3]});
        block[2 * y] = left[0];
        block[2 * y + 1] = right[0];
        WEFT_UNROLL
        for (int key = 1; key < 4; ++key) {
          Wide<T, 2>{{left[key], right[key]}}.store(
              haar.at(haar.bands[0][key], 2 * place.y + y, 2 * place.x));
        }
      }
    } else {
      block = {place.finer[0], place.finer[1], place.finer[place.pitch],
               place.finer[place.pitch + 1]};
    }

    const Four coefficients = filter.analyse(block);
    *place.own = coefficients[0];
    WEFT_UNROLL
    for (int key = 0; key < 4; ++key) {
      if (key > 0 || level == haar.levels)
        *haar.at(haar.bands[level - 1][key], place.y, place.x) = coefficients[key];
    }
  }
}

template <class T>
__global__ void __launch_bounds__(tile_threads) synthesise_haar(HaarPyramid<T> haar) {
  using Four = typename HaarFilter<T>::Four;
  const HaarFilter<T> filter(haar.taps);
  // All loads are issued before the first barrier, so that their latencies overlap.
  std::array<Four, HaarPyramid<T>::most_levels + 1> coefficients{};
  std::array<std::array<Wide<T, 2>, 4>, 2> finest{};
  WEFT_UNROLL
  for (int level = haar.most_levels; level >= 2; --level) {
    const auto place = haar.place_at(level);
    if (level > haar.levels || !place.is_used) continue;
    WEFT_UNROLL
    for (int key = 0; key < 4; ++key) {
      if (key > 0 || level == haar.levels)
        coefficients[level][key] = *haar.at(haar.bands[level - 1][key], place.y, place.x);
      WEFT_UNROLL
      for (int y = 0; y < 2; ++y) {
        if (level == 2 && key > 0)
          finest[y][key] =
              Wide<T, 2>::load(haar.at(haar.bands[0][key], 2 * place.y + y, 2 * place.x));
      }
    }
  }

  WEFT_UNROLL
  for (int level = haar.most_levels; level >= 2; --level) {
    if (level > haar.levels) continue;
    if (level < haar.levels) __syncthreads();
    const auto place = haar.place_at(level);
    if (!place.is_used) continue;
    if (level < haar.levels) coefficients[level][0] = *place.own;
    const Four block = filter.synthesise(coefficients[level]);
    WEFT_UNROLL
    for (int y = 0; y < 2; ++y) {
      if (level > 2) {
        place.finer[y * place.pitch] = block[2 * y];
        place.finer[y * place.pitch + 1] = block[2 * y + 1];
        continue;
      }
      const auto& details = finest[y];
      const Four left =
          filter.synthesise({block[2 * y], details[1].at[0], details[2].at[0], details[3].at[0]});
      const Four right = filter.synthesise(
          {block[2 * y + 1], details[1].at[1], details[2].at[1], details[3].at[1]});
      Wide<T, 4>{{left[0], left[1], right[0], right[1]}}.store(
          haar.at(haar.signal, 4 * place.y + 2 * y, 4 * place.x));
      Wide<T, 4>{{left[2], left[3], right[2], right[3]}}.store(
          haar.at(haar.signal, 4 * place.y + 2 * y + 1, 4 * place.x));
    }
  }
}

/// The number of leading levels that these kernels can take: Haar on whole blocks of a grey image.
/// They need at least two.
inline Index haar_depth(const Pass& pass) {
  using Pyramid = HaarPyramid<float>;
  const Level& finest = pass.levels[0];
  if (finest.axes[0].taps != 2 || !finest.is_planar() || finest.inner != 1 ||
      finest.batches[0] > weft::gpu::max_blocks ||
      finest.axes[0].samples > weft::gpu::max_blocks * Pyramid::tile_rows) {
    return 0;
  }
  const int halvings =
      std::countr_zero<std::uint64_t>(finest.axes[0].samples | finest.axes[1].samples);
  return lesser<Index>(lesser(halvings, Pyramid::most_levels), std::ssize(pass.levels));
}

template <class T>
void run_haar(const Device& device, const Pass& pass) {
  const Level& finest = pass.levels[0];
  const Index rows = finest.axes[0].samples;
  const Index columns = finest.axes[1].samples;
  HaarPyramid<T> haar{pass.filter<T>().taps,
                      static_cast<int>(pass.levels.size()),
                      rows,
                      columns,
                      {static_cast<T*>(finest.signal), rows * columns, columns},
                      {}};
  for (int level = 0; level < haar.levels; ++level) {
    for (int key = 0; key < 4; ++key) {
      const BandView& band = pass.levels[level].bands[key];
      haar.bands[level][key] = {band.as<T>(), band.batch_steps[0], band.steps[0]};
    }
  }
  const dim3 blocks(ceil_div(columns, haar.tile_columns), ceil_div(rows, haar.tile_rows),
                    finest.batches[0]);
  if (!pass.is_dry_run) {
    device.launch(pass.is_synthesis ? synthesise_haar<T> : analyse_haar<T>, blocks,
                  dim3(tile_threads), haar.shared_elements * sizeof(T), haar);
  }
}

}  // namespace weft::wavelets::gpu
