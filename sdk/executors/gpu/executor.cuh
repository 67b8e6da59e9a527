// The executor for GPUs. Calls are queued on one stream; only copies to or from the host wait.
#pragma once

#include <weft/sdk/executor.hpp>

#include <bit>
#include <memory>

#include <executors/gpu/cublas.cuh>
#include <executors/gpu/device.cuh>
#include <executors/gpu/kernels.cuh>
#include <executors/gpu/matmul_tiles.cuh>

namespace weft::gpu {

/// The most blocks that a grid may have in y and in z.
inline constexpr Index max_blocks = 65535;

class GpuExecutor : public Device {
 public:
  static constexpr bool shares_host_memory = false;

  explicit GpuExecutor(const Context& context)
      : Device(borrow_stream(context)),
        block_size_(context.block_size() > 0 ? context.block_size() : 256),
        arena_(std::make_unique<DeviceMemory>(*this)) {
    const int limit = lesser(properties().maxThreadsPerBlock, max_block_size);
    if (block_size_ > limit) {
      throw InputError(concat("--block-size ", block_size_, " is more than the ", limit,
                              " threads that ", properties().name, " takes in a block"));
    }
  }

  Arena& arena() { return arena_; }

  /// The threads in a block, for a tool that launches kernels of its own.
  [[nodiscard]] Index block_size() const { return block_size_; }

  template <class Kernel>
  void for_each(const Range& range, const Kernel& kernel) {
    if (range.x.empty()) return;
    // Whole warps lie along a row, so that their loads coalesce; narrow ranges stack rows instead.
    const auto wide = static_cast<Index>(std::bit_ceil<std::uint64_t>(range.x.size()));
    const auto threads = lesser<Index>(block_size_, block_limit<Kernel>);
    const Index columns = lesser(lesser<Index>(wide, 64), threads);
    const Index rows = lesser(threads / columns, range.y.size());
    for (Index y = range.y.begin; y < range.y.end; y += max_blocks * rows) {
      Range part = range;
      part.y = range.y & Interval{y, y + max_blocks * rows};
      for (Index plane = 0; plane < range.planes; plane += max_blocks) {
        const dim3 blocks(ceil_div(range.x.size(), columns), ceil_div(part.y.size(), rows),
                          lesser(range.planes - plane, max_blocks));
        launch(for_each_point<Kernel>, blocks, dim3(columns, rows), 0, part, plane, kernel);
      }
    }
  }

  template <class Kernel>
  void for_each_in_tiles(const Range& range, Index lines, const Kernel& kernel) {
    if (range.x.empty() || range.y.empty()) return;
    const Index planes = ceil_div(range.y.end, lines) - range.y.begin / lines;
    launch(for_each_in_tile<Kernel>,
           dim3(ceil_div(range.x.size(), tile_side), ceil_div(lines, tile_side),
                ceil_div(planes, tile_side)),
           dim3(tile_side, tile_side, tile_side), 0, range, lines, kernel);
  }

  template <class Reduction, class Kernel>
  void reduce_rows(const Range& range, Reduction reduction, const Kernel& kernel,
                   typename Reduction::Value* results) {
    if (range.y.empty()) return;
    const Buffer<typename Reduction::Value> rows(arena_, range.y.size());
    launch(reduce_each_row<Reduction, Kernel>, dim3(rows.size()), dim3(reduction_lanes),
           reduction_lanes * sizeof *results, range, reduction, kernel, rows.data());
    download(results, rows.data(), rows.bytes());
  }

  void exclusive_scan(Index* values, Index count) {
    if (count == 0) return;
    // The buffer is released before the kernels have run, but its next user is queued behind them.
    const Buffer<Index> totals(arena_, ceil_div(count, scan_span));
    launch(scan_spans<Index>, dim3(totals.size()), dim3(scan_threads), scan_threads * sizeof(Index),
           values, count, totals.data());
    if (totals.size() == 1) return;
    exclusive_scan(totals.data(), totals.size());
    for_each({{scan_span, count}, {0, 1}}, AddSpanOffsets{values, totals.data()});
  }

  void matmul(const Product& product) {
    if (!cublas_.try_matmul(*this, product)) tiled_matmul(*this, product);
  }

 private:
  Index block_size_;
  Arena arena_;
  Cublas cublas_;
};

static_assert(Executor<GpuExecutor>);

}  // namespace weft::gpu
