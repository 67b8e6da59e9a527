// An AxisFilter along lines whose samples are adjacent in memory. A chunk of results is a weighted
// sum of shifted rows, once the samples have been sorted by their place in the filter's step.
#pragma once

#include <wavelets/cpu/pass_context.hpp>
#include <wavelets/filters/axis_filter.hpp>

#include <algorithm>
#include <vector>

namespace weft::wavelets::cpu {

/// A filter's weights in the type that it computes in, indexed as its terms are.
template <class T>
std::vector<std::vector<T>> weights_of(const AxisFilter& filter) {
  std::vector<std::vector<T>> weights;
  for (const std::vector<Term>& phase : filter.terms) {
    weights.emplace_back();
    for (const Term& term : phase) weights.back().push_back(static_cast<T>(term.weight));
  }
  return weights;
}

inline Index most_terms(const AxisFilter& filter) {
  return std::ssize(*std::ranges::max_element(filter.terms, {}, std::ranges::size));
}

/// A sample has `inner` elements, such as a pixel's channels.
template <class T>
class LineFilter {
 public:
  [[gnu::cold]] LineFilter(const AxisFilter& filter, Index inner, const VectorLoops<T>& loops,
                           Arena& arena)
      : filter_(filter),
        loops_(loops),
        inner_(inner),
        offsets_(filter.offsets()),
        chunk_(greater<Index>(chunk_bytes / sizeof(T) / inner / filter.step, 1)),
        shares_windows_(filter.step > 1 || offsets_.size() <= 2 * chunk_),
        reach_(shares_windows_ ? ceil_div(offsets_.size(), filter.step) : 0),
        weights_(weights_of<T>(filter)),
        rows_(most_terms(filter)),
        windows_(arena, shares_windows_ ? filter.inputs : most_terms(filter),
                 (chunk_ + reach_) * filter.step * inner),
        sorted_(arena, filter.step > 1 ? filter.inputs * filter.step : 0,
                (chunk_ + reach_) * inner),
        phases_(arena, filter.phases > 1 ? filter.phases : 0, chunk_ * inner),
        merged_(arena, filter.phases > 1 ? 1 : 0, chunk_ * filter.phases * inner) {}

  /// `lines` has a whole line for each input. `to` has the place of result 0 for each output.
  void run(const T* const* lines, Interval results, const Destination<T>* to) {
    const Interval all = filter_.groups_for(results);
    for (Index k = all.begin; k < all.end; k += chunk_) {
      const Interval groups = all & Interval{k, k + chunk_};
      for (int input = 0; input < filter_.inputs && shares_windows_; ++input)
        load_window(input, lines[input], groups);
      for (int output = 0; output < filter_.outputs(); ++output)
        make_chunk(output, lines, groups, results, to[output]);
    }
  }

 private:
  static constexpr Index chunk_bytes = 4096;  // The scratch rows stay in the first-level cache.

  /// A part of the extended line. It is copied only if it passes an end.
  const T* extended(const T* line, Interval wanted, T* spare) const {
    const Boundary& boundary = filter_.boundary;
    if (boundary.mode == Mode::periodic && boundary.padding_after == 0)
      wanted = wanted.shifted(modulo(wanted.begin, boundary.samples) - wanted.begin);
    if (wanted.begin >= 0 && wanted.end <= boundary.samples) return line + wanted.begin * inner_;
    T* to = spare;
    for (Index i = wanted.begin; i < wanted.end;) {
      if (i >= 0 && i < boundary.samples) {
        const Index end = lesser(wanted.end, boundary.samples);
        to = std::copy(line + i * inner_, line + end * inner_, to);
        i = end;
        continue;
      }
      const Index source = boundary.source(i++);
      for (Index c = 0; c < inner_; ++c)
        *to++ = source == Boundary::zero ? 0 : line[source * inner_ + c];
    }
    return spare;
  }

  void load_window(int input, const T* line, Interval groups) {
    const int step = filter_.step;
    const Index count = groups.size() + reach_ - 1;
    const Interval window = Interval{0, step * count}.shifted(step * groups.begin + offsets_.begin);
    starts_[input][0] = extended(line, window, windows_[input]);
    if (step == 1) return;
    std::array<T*, 4> parts{};
    for (int place = 0; place < step; ++place) parts[place] = sorted_[input * step + place];
    loops_.split(starts_[input][0], count, step, inner_, parts.data());
    std::ranges::copy(parts, starts_[input].begin());
  }

  void sum_terms(int which, const T* const* lines, Interval groups, Destination<T> to) {
    const std::vector<Term>& terms = filter_.terms[which];
    const int step = filter_.step;
    for (std::size_t t = 0; t < terms.size(); ++t) {
      const Index offset = terms[t].offset + filter_.shift;
      const Index at = offset - offsets_.begin;
      rows_[t] = shares_windows_
                     ? starts_[terms[t].input][at & (step - 1)] + (at >> (step / 2)) * inner_
                     : extended(lines[terms[t].input], groups.shifted(offset), windows_[t]);
    }
    loops_.sum_rows(weights_[which], rows_.data(), groups.size() * inner_, to);
  }

  void make_chunk(int output, const T* const* lines, Interval groups, Interval results,
                  Destination<T> to) {
    const int phases = filter_.phases;
    const Interval made =
        Interval{phases * groups.begin, phases * groups.end}.shifted(-filter_.skip);
    if (phases == 1) return sum_terms(output, lines, groups, to + made.begin * inner_);
    std::array<const T*, 4> parts{};
    for (int phase = 0; phase < phases; ++phase) {
      sum_terms(output * phases + phase, lines, groups, {phases_[phase]});
      parts[phase] = phases_[phase];
    }
    const Interval wanted = made & results;
    T* const place = to.data + wanted.begin * inner_;
    loops_.merge(parts.data(), groups.size(), phases, inner_, wanted == made ? place : merged_[0]);
    if (wanted != made)
      std::copy_n(merged_[0] + (wanted.begin - made.begin) * inner_, wanted.size() * inner_, place);
  }

  const AxisFilter& filter_;
  const VectorLoops<T>& loops_;
  Index inner_;
  Interval offsets_;
  Index chunk_;          // The values of k that are done at once.
  bool shares_windows_;  // If not, the taps lie so far apart that each reads a window of its own.
  Index reach_;          // The steps that a shared window is longer than a chunk.
  std::vector<std::vector<T>> weights_;
  std::vector<const T*> rows_;
  ScratchRows<T> windows_, sorted_, phases_, merged_;
  std::array<std::array<const T*, 4>, 2> starts_{};  // By input, and by place in the step.
};

}  // namespace weft::wavelets::cpu
