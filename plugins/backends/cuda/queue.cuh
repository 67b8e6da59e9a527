// The work on one stream: it counts it, stages its transfers, and captures it into graphs.
// <weft/extensions/queue.h> says what each public function does.
#pragma once

#include <weft/extensions/queue.h>
#include <weft/stopwatch.hpp>

#include <cstdlib>
#include <deque>
#include <limits>
#include <string>

#include <executors/cpu/temporary_team.hpp>

#include "clock.cuh"
#include "fills.cuh"
#include "graphs.cuh"
#include "primitives.cuh"
#include "staging.cuh"

namespace weft::gpu {

class Queue {
 public:
  /// `cores` is this rank's share of the machine's, or 0 for all.
  Queue(int device, GPU(Stream_t) stream, int cores)
      : device_(device), stream_(stream), cores_(cores) {
    check(GPU(MemsetAsync)(block_counter(), 0, sizeof(std::uint32_t), stream_), "clear memory");
  }
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() {
    if (succeeds(GPU(SetDevice)(device_))) succeeds(GPU(StreamSynchronize)(stream_));
  }

  void activate() const { check(GPU(SetDevice)(device_), "start"); }
  [[nodiscard]] GPU(Stream_t) stream() const { return stream_; }
  [[nodiscard]] const weft_device_costs& costs() const { return costs_; }
  [[nodiscard]] std::uint32_t* block_counter() const {
    return reinterpret_cast<std::uint32_t*>(block_counter_.get());
  }

  void upload(void* to, const void* from, Index bytes) {
    const Stopwatch stopwatch;
    if (bytes >= large_transfer && graph_depth_ == 0) clock_.end_interval();
    TemporaryTeam team(cores_);
    for (Index done = 0; done < bytes;) {
      const std::span piece = stage(team, static_cast<const std::byte*>(from) + done,
                                    lesser(bytes - done, upload_piece), 1);
      begin_command();
      transfer({static_cast<std::byte*>(to) + done, piece.data(), std::ssize(piece)},
               GPU(MemcpyHostToDevice));
      done += std::ssize(piece);
    }
    if (bytes >= large_transfer) costs_.transfer_seconds += stopwatch.seconds();
  }

  void download(std::span<const weft_transfer> transfers) {
    Index bytes = 0;
    for (const weft_transfer& one : transfers) bytes += one.bytes;
    if (bytes == 0) return;
    cut_graph();
    clock_.end_interval();
    if (bytes >= large_transfer) clock_.begin_interval(costs_.transfer_seconds);

    // Copies from the staging buffers to the caller: those of the full buffer, and of the current.
    std::vector<weft_transfer> earlier;
    std::vector<weft_transfer> current;
    TemporaryTeam team(cores_);
    staging_.reset();
    for (const auto& [to, from, size] : transfers) {
      for (Index done = 0; done < size; done += current.back().bytes) {
        if (staging_.room() == 0) {
          swap_staging_buffers();
          deliver(team, std::exchange(earlier, std::exchange(current, {})));
        }
        const std::span piece = staging_.take(size - done);
        transfer({piece.data(), static_cast<const std::byte*>(from) + done, std::ssize(piece)},
                 GPU(MemcpyDeviceToHost));
        current.push_back({static_cast<std::byte*>(to) + done, piece.data(), std::ssize(piece)});
      }
    }
    wait();
    const Stopwatch stopwatch;
    deliver(team, earlier);
    deliver(team, current);
    costs_.bytes_to_host += bytes;
    if (bytes >= large_transfer) costs_.transfer_seconds += stopwatch.seconds();
  }

  void copy(void* to, const void* from, Index bytes) {
    if (bytes == 0) return;
    announce(1);
    transfer({to, from, bytes}, GPU(MemcpyDeviceToDevice));
  }

  /// Within a graph, consecutive calls become one kernel.
  void zero(void* to, Index bytes) {
    if (bytes == 0) return;
    if (graph_depth_ == 0) {
      announce(1);
      check(GPU(MemsetAsync)(to, 0, bytes, stream_), "clear memory");
      return;
    }
    if (fills_.count == FillList::capacity) launch_due_fills();
    fills_.fills[fills_.count++] = {static_cast<std::byte*>(to), bytes};
  }

  void wait() {
    cut_graph();
    clock_.end_interval();
    ++costs_.waits;
    check(GPU(StreamSynchronize)(stream_), "finish its work");
    staging_.reset();
    clock_.on_idle();
  }

  void announce(int kernels) {
    begin_command();
    if (is_capturing_) {
      captured_kernels_ += kernels;
      return;
    }
    upload_parameters();
    clock_.begin_interval(costs_.device_seconds);
    costs_.launches += kernels;
    costs_.kernels += kernels;
  }

  /// They are uploaded ahead of a graph, so that each of its launches does not copy them again.
  const void* parameters(const void* from, Index bytes) {
    if (bytes > parameter_bytes / 8) throw Error("a kernel's parameters have more than 32 KiB");
    if (parameters_used_ + bytes > parameter_bytes) {
      cut_graph();
      parameters_used_ = 0;
    }
    std::byte* const copy = parameters_.get() + parameters_used_;
    parameters_used_ += round_up(bytes, 256);
    SerialTeam team;
    const std::span staged = stage(team, from, bytes, bytes);
    due_parameters_.push_back({copy, staged.data(), bytes});
    return copy;
  }

  void begin_graph(const void* name) {
    if (++graph_depth_ > 1) return;
    graph_name_ = name;
    is_graph_cut_ = false;
    begin_capture();
  }

  Index end_graph(Index times) {
    if (graph_depth_ > 1) {
      --graph_depth_;
      return 1;
    }
    weft_error error;  // The graph must end even if this fails.
    const weft_status status = abi::guard(&error, [&] { launch_due_fills(); });
    graph_depth_ = 0;
    if (is_graph_cut_) times = 1;
    launch_capture(times);
    if (status != WEFT_OK) abi::throw_failure(status, error);
    return times;
  }

  Clock::Event* record_event() {
    cut_graph();
    return clock_.record();
  }

  double elapsed(const Clock::Event* from, const Clock::Event* to) {
    if (!clock_.has_passed(to)) wait();
    return Clock::seconds_between(from, to);
  }

  void release_event(Clock::Event* event) { clock_.release(event); }

  /// Returns the bytes of scratch memory that it needs.
  Index sort(const weft_sort& sort, void* scratch, std::size_t bytes) {
    require_int(sort.count);
    if (scratch != nullptr) announce(kernels_of_sort(sort));
    if (sort_pairs(sort, scratch, bytes, stream_) && scratch != nullptr) {
      copy(sort.keys, sort.spare_keys, 4 * sort.count);
      copy(sort.values, sort.spare_values, 4 * sort.count);
    }
    return static_cast<Index>(bytes);
  }

  Index exclusive_scan(Index* values, Index count, void* scratch, std::size_t bytes) {
    require_int(count);
    if (scratch != nullptr) announce(kernels_of_scan);
    exclusive_sum(values, count, scratch, bytes, stream_);
    return static_cast<Index>(bytes);
  }

  void note_fallback(const std::string& text) {
    if (std::ranges::count(fallbacks_, text) == 0) fallbacks_.push_back(text);
  }
  [[nodiscard]] const char* fallback(int number) const {
    return number < std::ssize(fallbacks_) ? fallbacks_[number].c_str() : nullptr;
  }

 private:
  static constexpr Index large_transfer = 64 << 10;
  static constexpr Index upload_piece = 4 << 20;  // The bus carries one while the next is staged.
  static constexpr Index parameter_bytes = 256 << 10;

  static void require_int(Index count) {
    if (count > std::numeric_limits<int>::max())
      throw InputError(concat("a GPU sorts or scans at most 2^31 items, and not ", count));
  }

  void transfer(const weft_transfer& what, GPU(MemcpyKind) kind) const {
    check(GPU(MemcpyAsync)(what.to, what.from, what.bytes, kind, stream_), "copy");
  }

  /// Copies at least `least` of the bytes into pinned memory, to be uploaded from there.
  std::span<std::byte> stage(Team& team, const void* from, Index bytes, Index least) {
    if (staging_.room() < least) {
      cut_graph();
      swap_staging_buffers();
    }
    const std::span piece = staging_.take(bytes);
    copy_on_team(team, piece.data(), from, std::ssize(piece));
    costs_.bytes_to_device += std::ssize(piece);
    return piece;
  }

  void swap_staging_buffers() { costs_.waits += staging_.swap() ? 1 : 0; }

  static void deliver(Team& team, const std::vector<weft_transfer>& copies) {
    for (const auto& [to, from, bytes] : copies) copy_on_team(team, to, from, bytes);
  }

  void upload_parameters() {
    for (const weft_transfer& one : std::exchange(due_parameters_, {}))
      transfer(one, GPU(MemcpyHostToDevice));
  }

  /// Comes before anything is put on the stream.
  void begin_command() {
    if (graph_depth_ > 0 && !is_capturing_) begin_capture();
    launch_due_fills();
  }

  void launch_due_fills() {
    if (fills_.count == 0) return;
    const FillList due = std::exchange(fills_, {});
    announce(1);
    launch_fills(due, stream_);
  }

  /// The default stream cannot be captured, and its work is then launched as it comes. The relaxed
  /// mode lets this thread and others allocate memory in the meantime.
  void begin_capture() {
    is_capturing_ =
        uses_graphs_ && succeeds(GPU(StreamBeginCapture)(stream_, GPU(StreamCaptureModeRelaxed)));
    is_graph_cut_ |= !is_capturing_;
  }

  /// Puts all the work so far on the stream. An open graph goes on as a new one.
  void cut_graph() {
    launch_due_fills();
    launch_capture(1);
    upload_parameters();
    is_graph_cut_ = true;
  }

  void launch_capture(Index times) {
    if (!std::exchange(is_capturing_, false)) return;
    const Index kernels = std::exchange(captured_kernels_, 0);
    GPU(Graph_t) captured = nullptr;
    check(GPU(StreamEndCapture)(stream_, &captured), "capture a graph");
    const CapturedGraph graph(captured);
    std::size_t nodes = 0;
    check(GPU(GraphGetNodes)(captured, nullptr, &nodes), "capture a graph");
    if (nodes == 0) return;

    const GPU(GraphExec_t) executable = graphs_.executable_for(graph, {graph_name_, nodes});
    upload_parameters();
    clock_.begin_interval(costs_.device_seconds);
    for (Index i = 0; i < times; ++i)
      check(GPU(GraphLaunch)(executable, stream_), "launch a graph");
    costs_.launches += times;
    costs_.kernels += times * kernels;
  }

  int device_;
  GPU(Stream_t) stream_;
  int cores_;
  weft_device_costs costs_{};
  std::deque<std::string> fallbacks_;
  Clock clock_{stream_};
  Staging staging_{stream_};
  DeviceBlock block_counter_ = make_device_block(sizeof(std::uint32_t));

  DeviceBlock parameters_ = make_device_block(parameter_bytes);  // It is used as a ring.
  Index parameters_used_ = 0;
  std::vector<weft_transfer> due_parameters_;

  bool uses_graphs_ = std::getenv("WEFT_NO_GRAPHS") == nullptr;
  GraphCache graphs_;
  const void* graph_name_ = nullptr;
  int graph_depth_ = 0;
  bool is_capturing_ = false;
  bool is_graph_cut_ = false;  // Whether some of the open graph's work has been launched.
  Index captured_kernels_ = 0;
  FillList fills_;
};

}  // namespace weft::gpu
