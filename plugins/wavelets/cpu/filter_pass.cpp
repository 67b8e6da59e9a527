// Runs a FilterPass. A row of results is filtered across the input's rows, where they lie, and then
// along itself while it is in the cache. So each array is read once or written once.
#include <wavelets/cpu/line_filter.hpp>
#include <wavelets/cpu/passes.hpp>
#include <wavelets/kernels/linear.hpp>

#include <atomic>
#include <optional>

namespace weft::wavelets::cpu {
namespace {

/// One thread's part in a pass. Its units are rows, pairs of rows, or segments of lines.
template <class T>
class FilterWorker {
 public:
  [[gnu::cold]] FilterWorker(const FilterPass& pass, const VectorLoops<T>& loops, bool streams)
      : pass_(pass),
        down_(*pass.first),
        loops_(loops),
        streams_(streams),
        has_rows_(pass.second != nullptr || pass.inner >= least_row_width),
        width_((pass.second != nullptr ? pass.second->boundary.samples : 1) * pass.inner),
        result_width_((pass.second != nullptr ? pass.second->results : 1) * pass.inner),
        weights_(weights_of<T>(down_)),
        rows_(most_terms(down_)),
        zeros_(pass.arena, 1, may_read_zeros() ? width_ : 0),
        lines_(pass.arena, 2, pass.second != nullptr ? width_ : 0),
        unfinished_(pass.arena, pass.finish == Finish::none ? 0 : 7, result_width_) {
    if (pass.second != nullptr || !has_rows_)
      along_.emplace(has_rows_ ? *pass.second : down_, pass.inner, loops, pass.arena);
    if (may_read_zeros() && !pass.is_dry_run) std::fill_n(zeros_[0], width_, 0);
  }

  /// The units at one outer index.
  [[nodiscard]] Index units() const {
    if (!has_rows_) return ceil_div(down_.results, segment_length);
    return pass_.finish == Finish::complex ? down_.results / 2 : down_.results;
  }

  void run(Index outer, Index unit) {
    if (!has_rows_) return filter_segment(outer, unit);
    if (pass_.finish == Finish::residual) return filter_with_residual(outer, unit);
    if (pass_.finish == Finish::complex) return filter_into_complex(outer, unit);
    filter_row(outer, unit, outputs_at(outer * down_.results + unit));
  }

 private:
  using Targets = std::array<Destination<T>, 4>;

  static constexpr Index least_row_width = 256;
  static constexpr Index segment_length = 16384;

  [[nodiscard]] bool may_read_zeros() const {
    return has_rows_ && (down_.boundary.mode == Mode::zero || down_.boundary.pads_with_zeros);
  }

  [[nodiscard]] const T* input_row(int input, Index outer, Index row) const {
    return static_cast<const T*>(pass_.inputs[input]) +
           (outer * down_.boundary.samples + row) * width_;
  }

  [[nodiscard]] Destination<T> output_row(int output, Index row) const {
    T* const data = static_cast<T*>(pass_.outputs[output]);
    return {data != nullptr ? data + row * result_width_ : nullptr, streams_};
  }

  [[nodiscard]] Targets outputs_at(Index row) const {
    return {output_row(0, row), output_row(1, row), output_row(2, row), output_row(3, row)};
  }

  void filter_segment(Index outer, Index segment) {
    const std::array lines{input_row(0, outer, 0), input_row(down_.inputs - 1, outer, 0)};
    const Interval results = Interval{0, segment_length}.shifted(segment * segment_length);
    along_->run(lines.data(), results & Interval{0, down_.results},
                outputs_at(outer * down_.results).data());
  }

  void filter_row(Index outer, Index y, const Targets& to) {
    for (int output = 0; output < down_.outputs(); ++output) {
      if (pass_.second == nullptr) {
        filter_across(outer, y, output, 0, 1, to[output]);
        continue;
      }
      const AxisFilter& second = *pass_.second;
      for (int line = 0; line < second.inputs; ++line)
        filter_across(outer, y, output, line, second.inputs, {lines_[line]});
      const std::array<const T*, 2> lines{lines_[0], lines_[1]};
      along_->run(lines.data(), {0, second.results}, &to[output * second.outputs()]);
    }
  }

  /// Applies the first filter to the arrays that become input `line` of the second's `lines`.
  void filter_across(Index outer, Index y, int output, int line, int lines, Destination<T> to) {
    const Index k = (y + down_.skip) / down_.phases;
    const Index which = output * down_.phases + (y + down_.skip) % down_.phases;
    for (std::size_t t = 0; const Term& term : down_.terms[which]) {
      const Index row = down_.boundary.source(down_.step * k + term.offset + down_.shift);
      rows_[t++] =
          row == Boundary::zero ? zeros_[0] : input_row(term.input * lines + line, outer, row);
    }
    loops_.sum_rows(weights_[which], rows_.data(), width_, to);
  }

  void store_sum(std::initializer_list<T> weights, std::array<const T*, 2> rows,
                 Destination<T> to) const {
    loops_.sum_rows(weights, rows.data(), result_width_, to);
  }

  void filter_with_residual(Index outer, Index y) {
    T* const smooth = unfinished_[0];
    filter_row(outer, y, {{{smooth}}});
    const Index row = outer * down_.results + y;
    store_sum({1}, {smooth}, output_row(0, row));
    store_sum({1, -1}, {input_row(0, outer, y + down_.skip + down_.shift), smooth},
              output_row(1, row));
  }

  // With the quads' rows taken as complex numbers, the two bands are (top +- i bottom) / sqrt 2.
  void filter_into_complex(Index outer, Index pair) {
    const Index row = outer * units() + pair;
    for (int half = 0; half < 2; ++half) {
      filter_row(outer, 2 * pair + half,
                 {{output_row(0, 2 * row + half),
                   {unfinished_[half]},
                   {unfinished_[2 + half]},
                   {unfinished_[4 + half]}}});
    }
    const auto scale = static_cast<T>(root_half);
    T* const turned = unfinished_[6];
    for (int detail = 0; detail < 3; ++detail) {
      const T* const top = unfinished_[2 * detail];
      loops_.times_i(unfinished_[2 * detail + 1], result_width_ / 2, turned);
      store_sum({scale, scale}, {top, turned}, output_row(1 + 2 * detail, row));
      store_sum({scale, -scale}, {top, turned}, output_row(2 + 2 * detail, row));
    }
  }

  const FilterPass& pass_;
  const AxisFilter& down_;
  const VectorLoops<T>& loops_;
  bool streams_;
  bool has_rows_;  // If not, there is one filter, and it runs along lines.
  Index width_, result_width_;
  std::vector<std::vector<T>> weights_;
  std::vector<const T*> rows_;
  ScratchRows<T> zeros_, lines_, unfinished_;
  std::optional<LineFilter<T>> along_;
};

template <class T>
void run_on_team(Team& team, Simd simd, const FilterPass& pass) {
  const Index elements = pass.outer * pass.first->results * pass.inner *
                         (pass.second != nullptr ? pass.second->results : 1);
  const Index outputs = std::ranges::count_if(pass.outputs, [](void* to) { return to != nullptr; });
  const bool streams =
      elements * lesser<Index>(outputs, 4) * Index{sizeof(T)} >= least_streamed_bytes;
  const VectorLoops<T> loops = VectorLoops<T>::with(simd);

  const Index threads = std::clamp<Index>(elements / elements_per_thread, 1, team.size());
  std::vector<FilterWorker<T>> workers;
  workers.reserve(threads);
  while (std::ssize(workers) < threads) workers.emplace_back(pass, loops, streams);
  if (pass.is_dry_run) return;

  const Index each = workers[0].units();
  const Interval units{0, pass.outer * each};
  const Index tasks = threads > 1 ? lesser(units.size(), 4 * threads) : 1;
  std::atomic<Index> next_task = 0;
  team.run(threads, [&](Index thread) {
    for (Index task = next_task++; task < tasks; task = next_task++) {
      const Interval own = units.part(task, tasks);
      for (Index unit = own.begin; unit < own.end; ++unit)
        workers[thread].run(unit / each, unit % each);
    }
    loops.flush();
  });
}

}  // namespace

void Passes::run(const FilterPass& pass) {
  visit_float_type(pass.dtype, [&]<class T>(T) { run_on_team<T>(ex_.team(), ex_.simd(), pass); });
}

}  // namespace weft::wavelets::cpu
