// Runs a FilterPass. A block of rows is filtered across the input's rows, where they lie, and then
// each along itself while it is in the cache. So each array is read once or written once.
#include <wavelets/cpu/line_filter.hpp>
#include <wavelets/cpu/passes.hpp>

#include <atomic>
#include <deque>
#include <memory>

namespace weft::wavelets::cpu {
namespace {

/// Rows with room for their boundary extension, so that a filter can read them where they are.
template <class T>
class PaddedLines {
 public:
  [[gnu::cold]] PaddedLines(const AxisFilter& filter, Index inner, Index count, Arena& arena)
      : held_(filter.samples_for({0, filter.results + filter.phases}) |
              Interval{0, filter.boundary.samples}),
        filter_(filter.restricted_to(held_, {0, filter.results})),
        inner_(inner),
        margin_(round_up(-held_.begin * inner, 16)),
        rows_(arena, count, margin_ + held_.end * inner) {
    for (const Interval end :
         {Interval{held_.begin, 0}, Interval{filter.boundary.samples, held_.end}}) {
      for (Index i = end.begin; i < end.end; ++i) copies_.push_back({i, filter.boundary.source(i)});
    }
  }

  /// The same filter, for what extend() returns.
  [[nodiscard]] const AxisFilter& filter() const { return filter_; }

  T* operator[](Index row) const { return rows_[row] + margin_; }

  /// Fills a row's margins, and returns the start of the first.
  const T* extend(Index row) const {
    T* const line = (*this)[row];
    for (Index c = 0; c < inner_; ++c) {
      for (const auto [to, from] : copies_)
        line[to * inner_ + c] = from == Boundary::zero ? 0 : line[from * inner_ + c];
    }
    return line + held_.begin * inner_;
  }

 private:
  Interval held_;
  AxisFilter filter_;
  Index inner_, margin_;
  ScratchRows<T> rows_;
  std::vector<Pair<Index>> copies_;  // Each place in the margins, and its source.
};

/// One thread's part in a pass. Its units are blocks of rows, or segments of lines.
template <class T>
class FilterWorker {
 public:
  [[gnu::cold]] FilterWorker(const FilterPass& pass, const VectorLoops<T>& loops, bool streams)
      : pass_(pass),
        down_(*pass.first),
        loops_(loops),
        streams_(streams),
        has_rows_(pass.second != nullptr || pass.inner >= least_row_width),
        block_(greater(down_.phases, 2)),
        lines_each_(pass.second != nullptr ? pass.second->inputs : 1),
        width_((pass.second != nullptr ? pass.second->boundary.samples : 1) * pass.inner),
        result_width_((pass.second != nullptr ? pass.second->results : 1) * pass.inner),
        offsets_(down_.offsets()),
        zeros_(pass.arena, 1, may_read_zeros() ? width_ : 0),
        unfinished_(pass.arena, pass.finish == Finish::none ? 0 : 4, result_width_),
        quads_held_(pass.finish == Finish::from_complex ? offsets_.size() / 2 + 2 : 0, -1),
        quads_(pass.arena, 6 * std::ssize(quads_held_), width_) {
    if (has_rows_) sums_ = sums_of<T>(down_, block_);
    if (pass.second != nullptr)
      lines_ = std::make_unique<PaddedLines<T>>(*pass.second, pass.inner,
                                                block_ * down_.outputs() * lines_each_, pass.arena);
    if (lines_ || !has_rows_)
      along_ = std::make_unique<LineFilter<T>>(lines_ ? lines_->filter() : down_, pass.inner, loops,
                                               prefetch_, pass.arena);
    if (may_read_zeros() && !pass.is_dry_run) std::fill_n(zeros_[0], width_, 0);
  }

  /// The units at one outer index.
  [[nodiscard]] Index units() const {
    if (!has_rows_) return ceil_div(down_.results, segment_length);
    return ceil_div(down_.results + modulo(down_.skip, block_), block_);
  }

  void run(Index outer, Index unit) {
    outer_ = outer;
    if (!has_rows_) return filter_segment(unit);
    const Index first = unit * block_ - modulo(down_.skip, block_);
    filter_across(first);
    if (!lines_) return;
    if (pass_.finish == Finish::complex) return filter_into_complex(first);
    for (int result = 0; result < block_; ++result) {
      const Index y = first + result;
      if (y < 0 || y >= down_.results) continue;
      if (pass_.finish == Finish::residual) {
        filter_with_residual(result, y);
        continue;
      }
      for (int output = 0; output < down_.outputs(); ++output) {
        const int key = output * pass_.second->outputs();
        filter_along(output, result, {output_row(key, y), output_row(key + 1, y)});
      }
    }
  }

 private:
  using Targets = std::array<Destination<T>, 2>;

  static constexpr Index least_row_width = 256;
  static constexpr Index segment_length = 16384;

  [[nodiscard]] bool may_read_zeros() const {
    return has_rows_ && (down_.boundary.mode == Mode::zero || down_.boundary.pads_with_zeros);
  }

  /// Whether an input or an output is a complex band, which has one row for two of the others'.
  [[nodiscard]] bool is_complex(int array, Finish side) const {
    return array > 0 && pass_.finish == side;
  }

  [[nodiscard]] const T* input_row(int input, Index y) const {
    const Index row = outer_ * down_.boundary.samples + y;
    return static_cast<const T*>(pass_.inputs[input]) +
           (is_complex(input, Finish::from_complex) ? row / 2 : row) * width_;
  }

  [[nodiscard]] Destination<T> output_row(int output, Index y) const {
    T* const data = static_cast<T*>(pass_.outputs[output]);
    if (data == nullptr || y < 0 || y >= down_.results) return {};
    const Index row = outer_ * down_.results + y;
    return {data + (is_complex(output, Finish::complex) ? row / 2 : row) * result_width_, streams_};
  }

  /// Row y of a detail, from the complex bands. The dual tree mirrors its boundaries, so the rows
  /// of a block's window are neighbours, and never take each other's places in the ring.
  const T* quads_row(int key, Index y) {
    const Index pair = (outer_ * down_.boundary.samples + y) / 2;
    const Index slot = pair % std::ssize(quads_held_);
    if (std::exchange(quads_held_[slot], pair) != pair) {
      for (int detail = 0; detail < 3; ++detail) {
        loops_.complex_to_quads(input_row(2 * detail + 1, y), input_row(2 * detail + 2, y),
                                width_ / 2, quads_[6 * slot + 2 * detail],
                                quads_[6 * slot + 2 * detail + 1]);
      }
    }
    return quads_[6 * slot + 2 * (key - 1) + y % 2];
  }

  const T* extended_row(int key, Index position) {
    const Index y = down_.boundary.source(position);
    if (y == Boundary::zero) return zeros_[0];
    return is_complex(key, Finish::from_complex) ? quads_row(key, y) : input_row(key, y);
  }

  void prefetch_rows(Interval rows) {
    if (rows.begin < 0 || rows.end > down_.boundary.samples) return;
    for (int input = 0; input < std::ssize(pass_.inputs) && pass_.inputs[input] != nullptr;
         ++input) {
      const Index step = is_complex(input, Finish::from_complex) ? 2 : 1;
      prefetch_.add(input_row(input, rows.begin + step - 1), rows.size() / step * width_);
    }
  }

  void filter_segment(Index segment) {
    const std::array lines{input_row(0, 0), input_row(down_.inputs - 1, 0)};
    const Interval results = Interval{0, segment_length}.shifted(segment * segment_length);
    along_->run(lines.data(), results & Interval{0, down_.results},
                Targets{output_row(0, 0), output_row(1, 0)}.data());
  }

  /// The first of the lines from which the second filter makes a row of the block.
  [[nodiscard]] Index line_of(int output, int result) const {
    return Index{result * down_.outputs() + output} * lines_each_;
  }

  /// Applies the first filter to the block that starts at row `first`.
  void filter_across(Index first) {
    const Index start = (first + down_.skip) / down_.phases * down_.step;
    const Index stride = Index{block_} / down_.phases * down_.step;
    const Index reached = start + stride - down_.step + offsets_.end;
    prefetch_rows({reached, reached + stride});
    for (int line = 0; line < lines_each_; ++line) {
      for (SumPair<T>& pair : sums_) {
        for (std::size_t t = 0; const auto [input, offset] : pair.sources)
          pair.addends[t++].row = extended_row(input * lines_each_ + line, start + offset);
        Targets to{};
        for (std::size_t which = 0; const auto [output, result] : pair.places) {
          to[which++] = lines_ ? Destination<T>{(*lines_)[line_of(output, result) + line]}
                               : output_row(output, first + result);
        }
        loops_.sum_rows(pair.addends, width_, to[0], to[1], prefetch_);
      }
    }
  }

  void filter_along(int output, int result, const Targets& to) {
    std::array<const T*, 2> lines{};
    for (int line = 0; line < lines_each_; ++line)
      lines[line] = lines_->extend(line_of(output, result) + line);
    along_->run(lines.data(), {0, pass_.second->results}, to.data());
  }

  void filter_with_residual(int result, Index y) {
    filter_along(0, result, {{{unfinished_[0]}}});
    const std::array<Addend<T>, 2> addends{
        {{input_row(0, y + down_.skip + down_.shift), {0, 1}, {false, true}},
         {unfinished_[0], {1, -1}}}};
    loops_.sum_rows(addends, result_width_, output_row(0, y), output_row(1, y), prefetch_);
  }

  void filter_into_complex(Index y) {
    for (int output = 0; output < 2; ++output) {
      for (int half = 0; half < 2; ++half) {
        const Destination<T> low =
            output == 0 ? output_row(0, y + half) : Destination<T>{unfinished_[half]};
        filter_along(output, half, {low, {unfinished_[2 + half]}});
      }
      for (int key = output + 1; key < 2 * output + 2; ++key) {
        const int top = key % 2 * 2;
        loops_.quads_to_complex(unfinished_[top], unfinished_[top + 1], result_width_ / 2,
                                output_row(2 * key - 1, y), output_row(2 * key, y));
      }
    }
  }

  const FilterPass& pass_;
  const AxisFilter& down_;
  const VectorLoops<T>& loops_;
  bool streams_;
  bool has_rows_;   // If not, there is one filter, and it runs along lines.
  int block_;       // The rows of results that are made together.
  int lines_each_;  // The second filter's inputs.
  Index width_, result_width_;
  Interval offsets_;
  std::vector<SumPair<T>> sums_;
  ScratchRows<T> zeros_, unfinished_;
  std::vector<Index> quads_held_;  // The pair of rows in each slot of `quads_`.
  ScratchRows<T> quads_;           // A ring, whose slots have two rows of each detail.
  std::unique_ptr<PaddedLines<T>> lines_;
  Prefetch<T> prefetch_;
  std::unique_ptr<LineFilter<T>> along_;
  Index outer_ = 0;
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
  std::deque<FilterWorker<T>> workers;  // A worker refers to its own members, so it must not move.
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
