// The executor for GPUs. Calls are queued on one stream; only copies to the host wait.
#pragma once

#include <weft/sdk/executor.hpp>

#include <bit>
#include <memory>
#include <utility>

#include <executors/gpu/block_program.cuh>
#include <executors/gpu/device.cuh>
#include <executors/gpu/kernels.cuh>
#include <executors/gpu/libraries/cublas.cuh>
#include <executors/gpu/libraries/cudnn.cuh>
#include <executors/gpu/matmul_tiles.cuh>
#include <executors/gpu/rollout.cuh>

namespace weft::gpu {

/// The most blocks that a grid may have in y and in z.
inline constexpr Index max_blocks = 65535;

class GpuExecutor : public Device {
 public:
  static constexpr bool shares_host_memory = false;
  static constexpr bool divides_rows = true;

  explicit GpuExecutor(Context& context)
      : Device(borrow<weft_stream>(context, WEFT_EXTENSION_STREAM),
               borrow<weft_queue>(context, WEFT_EXTENSION_QUEUE)),
        block_size_(context.block_size() > 0 ? context.block_size() : 256),
        is_only_rank_(context.communicator().ranks() == 1),
        arena_(std::make_unique<DeviceMemory>(context, *this)) {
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
    if (range.x.empty() || range.y.empty()) return;
    if (program_ != nullptr && program_->try_append(range, &type_tag<Kernel>, &kernel)) {
      defer([program = program_] { program->launch(); });
      return;
    }
    const dim3 threads = block_for(range, lesser<Index>(block_size_, block_limit<Kernel>));
    for (Index y = range.y.begin; y < range.y.end; y += max_blocks * threads.y) {
      Range part = range;
      part.y = range.y & Interval{y, y + max_blocks * threads.y};
      for (Index plane = 0; plane < range.planes; plane += max_blocks) {
        const dim3 blocks(ceil_div(range.x.size(), threads.x), ceil_div(part.y.size(), threads.y),
                          lesser(range.planes - plane, max_blocks));
        launch(for_each_point<Kernel>, blocks, threads, 0, part, plane, kernel, stop_);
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

  template <class... Kernels, class Body>
  void in_one_block(const Body& body) {
    launch_deferred();  // This block may lie within another.
    BlockProgramOf<Kernels...> program(*this, stop_);
    const Setting<BlockProgram*> setting(program_, &program);
    try {
      body();
    } catch (...) {
      defer(nullptr);
      throw;
    }
    launch_deferred();
  }

  // A buffer below may be released before its kernels have run, since its next user is queued
  // behind them.

  template <class Reduction, class Kernel>
  void reduce_rows(const Range& range, Reduction reduction, const Kernel& kernel,
                   typename Reduction::Value* results) {
    if (range.y.empty()) return;
    const Buffer<typename Reduction::Value> rows(arena_, range.y.size());
    reduce_rows_on_device(range, reduction, kernel, rows.data());
    download(results, rows.data(), rows.bytes());
  }

  template <class Reduction, class Kernel>
  void reduce_rows_on_device(const Range& range, Reduction reduction, const Kernel& kernel,
                             typename Reduction::Value* results) {
    if (range.y.empty()) return;
    launch(reduce_each_row<Reduction, Kernel>, dim3(range.y.size()), dim3(reduction_lanes),
           reduction_lanes * sizeof *results, range, reduction, kernel, results);
  }

  template <class Reduction, class Kernel, class Finish>
  void reduce_then(Range range, Reduction reduction, const Kernel& kernel, const Finish& finish) {
    if (range.y.empty()) range = {{}, {0, 1}};  // One block must still call `finish`.
    const Buffer<double> rows(arena_, range.y.size());
    launch(reduce_all_rows<Reduction, Kernel, Finish>, dim3(rows.size()), dim3(reduction_lanes),
           reduction_lanes * sizeof(double), range, reduction, kernel, finish,
           RowResults{rows.data(), queue().block_counter}, stop_);
  }

  void exclusive_scan(Index* values, Index count) {
    if (count > 0) with_scratch(queue().exclusive_scan, values, count);
  }

  void sort_by_key(const weft_sort& sort) {
    if (sort.count > 0) with_scratch(queue().sort, &sort);
  }

  void matmul(const Product& product) {
    if (!cublas_.try_matmul(product)) tiled_matmul(*this, product);
  }
  [[nodiscard]] Index matmul_scratch_bytes() const {
    return greater(cublas_.workspace_bytes(), tiled_scratch_bytes(*this));
  }

  /// cuDNN may use as much memory as the unfolded windows would.
  bool try_convolve(const ConvolutionPass& pass) {
    return cudnn_.try_convolve(pass, pass.unfolded_bytes() + matmul_scratch_bytes());
  }

  template <class Step>
  bool try_roll_out(const weft_rollout& rollout, const Step& step) {
    return launch_rollout(*this, rollout, step);
  }

  /// Ranks wait for each other's messages all the time, so their work cannot be queued ahead.
  [[nodiscard]] bool runs_ahead() const { return is_only_rank_; }

  /// A graph has two rounds, which halves the launches.
  template <class Body>
  void repeat_until(const int* stop, Index times, const Body& body) {
    const Setting<const int*> flag(stop_, stop);
    const Setting<BlockProgram*> outer_block(program_, nullptr);  // It would not heed the flag.
    const auto twice = [&] {
      body();
      body();
    };
    as_graph(body, &type_tag<Body>, times % 2);
    as_graph(twice, &type_tag<Body>, times / 2);
  }

 private:
  /// Gives a variable a value for as long as the object lives.
  template <class T>
  class Setting {
   public:
    Setting(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;
    ~Setting() { variable_ = before_; }

   private:
    T& variable_;
    T before_;
  };

  /// Whole warps lie along a row, so that their loads coalesce. Narrow ranges stack rows instead.
  static dim3 block_for(const Range& range, Index threads) {
    const auto wide = static_cast<Index>(std::bit_ceil<std::uint64_t>(range.x.size()));
    const Index widest = range.y.size() == 1 ? threads : lesser<Index>(threads, 64);
    const Index columns = lesser(wide, widest);
    return {static_cast<unsigned>(columns),
            static_cast<unsigned>(lesser(threads / columns, range.y.size()))};
  }

  template <class Function, class... Arguments>
  void with_scratch(Function function, Arguments... arguments) {
    Index bytes = 0;
    call(function, arguments..., nullptr, &bytes);
    const Buffer<std::byte> scratch(arena_, bytes);
    call(function, arguments..., scratch.data(), &bytes);
  }

  Index block_size_;
  bool is_only_rank_;
  Arena arena_;
  Cublas cublas_{*this, arena_};
  Cudnn cudnn_{*this, arena_};
  BlockProgram* program_ = nullptr;  // Set within in_one_block().
  const int* stop_ = nullptr;        // Set within repeat_until().
};

static_assert(Executor<GpuExecutor>);

}  // namespace weft::gpu
