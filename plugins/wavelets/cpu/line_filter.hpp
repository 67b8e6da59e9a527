// An AxisFilter along lines whose samples are adjacent in memory. A chunk of results is a weighted
// sum of shifted rows, once the samples have been sorted by their place in the filter's step.
#pragma once

#include <wavelets/cpu/pass_context.hpp>
#include <wavelets/filters/axis_filter.hpp>

#include <algorithm>
#include <vector>

namespace weft::wavelets::cpu {

/// One or two of a filter's sums, as `sum_rows` takes them. Two go together if they share samples.
template <class T>
struct SumPair {
  /// A sum is for one output, at one of the results of a block.
  struct Place {
    int output, result;
  };

  /// The sample that an addend stands for.
  struct Source {
    int input;
    Index offset;

    bool operator==(const Source&) const = default;
  };

  std::vector<Place> places;
  std::vector<Source> sources;
  std::vector<Addend<T>> addends;

  /// Keeps the order of the terms of both sums, on which their rounding depends.
  void add(Place place, std::span<const Term> terms, Index shift) {
    const std::size_t which = places.size();
    places.push_back(place);
    sources.reserve(sources.size() + terms.size());
    addends.reserve(addends.size() + terms.size());
    for (Index next = 0; const Term& term : terms) {
      const Source source{term.input, term.offset + shift};
      if (const auto same = std::find(sources.begin() + next, sources.end(), source);
          same != sources.end()) {
        next = same - sources.begin();
      } else {
        sources.insert(sources.begin() + next, source);
        addends.insert(addends.begin() + next, {nullptr, {}, {false, false}});
      }
      addends[next].weights[which] = static_cast<T>(term.weight);
      addends[next++].is_in[which] = true;
    }
  }
};

/// The sums for a block of `results`, which is a whole number of the filter's phases. Offsets count
/// from the block's first step.
template <class T>
[[gnu::cold]] std::vector<SumPair<T>> sums_of(const AxisFilter& filter, int results) {
  std::vector<SumPair<T>> pairs;
  for (int result = 0; result < results; ++result) {
    const Index shift = filter.shift + result / filter.phases * filter.step;
    for (int output = 0; output < filter.outputs(); ++output) {
      const std::vector<Term>& terms =
          filter.terms[output * filter.phases + result % filter.phases];
      const Term& typical = terms[terms.size() / 3];
      const auto partner = std::ranges::find_if(pairs, [&](const SumPair<T>& pair) {
        return pair.places.size() == 1 &&
               std::count(pair.sources.begin(), pair.sources.end(),
                          typename SumPair<T>::Source{typical.input, typical.offset + shift}) > 0;
      });
      (partner != pairs.end() ? *partner : pairs.emplace_back())
          .add({output, result}, terms, shift);
    }
  }
  return pairs;
}

/// A sample has `inner` elements, such as a pixel's channels.
template <class T>
class LineFilter {
 public:
  [[gnu::cold]] LineFilter(const AxisFilter& filter, Index inner, const VectorLoops<T>& loops,
                           Prefetch<T>& prefetch, Arena& arena)
      : filter_(filter),
        loops_(loops),
        prefetch_(prefetch),
        inner_(inner),
        offsets_(filter.offsets()),
        chunk_(greater<Index>(chunk_bytes / sizeof(T) / inner / filter.step, 1)),
        shares_windows_(filter.step > 1 || offsets_.size() <= 2 * chunk_),
        reach_(shares_windows_ ? ceil_div(offsets_.size(), filter.step) : 0),
        sums_(sums_of<T>(filter, filter.phases)),
        windows_(arena, shares_windows_ ? filter.inputs : most_addends(),
                 (chunk_ + reach_) * filter.step * inner),
        sorted_(arena, filter.step > 1 ? filter.inputs * filter.step : 0,
                (chunk_ + reach_) * inner),
        phases_(arena, filter.phases > 1 ? std::ssize(filter.terms) : 0, chunk_ * inner),
        merged_(arena, filter.phases > 1 ? 1 : 0, chunk_ * filter.phases * inner) {}

  /// `lines` has a whole line for each input. `to` has the place of result 0 for each output.
  void run(const T* const* lines, Interval results, const Destination<T>* to) {
    const Interval all = filter_.groups_for(results);
    for (Index k = all.begin; k < all.end; k += chunk_) {
      const Interval groups = all & Interval{k, k + chunk_};
      for (int input = 0; input < filter_.inputs && shares_windows_; ++input)
        load_window(input, lines[input], groups);
      for (SumPair<T>& pair : sums_) add_up(pair, lines, groups, to);
      for (int output = 0; output < filter_.outputs() && filter_.phases > 1; ++output)
        merge_phases(output, groups, results, to[output].data);
    }
  }

 private:
  static constexpr Index chunk_bytes = 4096;  // The scratch rows stay in the first-level cache.

  [[nodiscard]] Index most_addends() const {
    Index most = 0;
    for (const SumPair<T>& pair : sums_) most = greater(most, std::ssize(pair.addends));
    return most;
  }

  /// A part of the extended line. It is copied only if it passes an end.
  const T* extended(const T* line, Interval wanted, T* spare) const {
    const Boundary& boundary = filter_.boundary;
    const bool wraps = boundary.mode == Mode::periodic && boundary.padding_after == 0;
    if (wraps) wanted = wanted.shifted(modulo(wanted.begin, boundary.samples) - wanted.begin);
    if (wanted.begin >= 0 && wanted.end <= boundary.samples) return line + wanted.begin * inner_;
    T* to = spare;
    for (Index i = wanted.begin; i < wanted.end;) {
      if (i >= 0 && i < boundary.samples) {
        const Index end = lesser(wanted.end, boundary.samples);
        to = std::copy(line + i * inner_, line + end * inner_, to);
        i = end;
        continue;
      }
      if (wraps) {
        wanted = wanted.shifted(-boundary.samples);
        i = 0;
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

  [[nodiscard]] Interval results_of(Interval groups) const {
    return Interval{filter_.phases * groups.begin, filter_.phases * groups.end}.shifted(
        -filter_.skip);
  }

  void add_up(SumPair<T>& pair, const T* const* lines, Interval groups, const Destination<T>* to) {
    const int step = filter_.step;
    for (std::size_t t = 0; const auto [input, offset] : pair.sources) {
      const Index at = offset - offsets_.begin;
      pair.addends[t].row = shares_windows_
                                ? starts_[input][at & (step - 1)] + (at >> (step / 2)) * inner_
                                : extended(lines[input], groups.shifted(offset), windows_[t]);
      ++t;
    }
    std::array<Destination<T>, 2> sums{};
    for (std::size_t which = 0; const auto [output, phase] : pair.places) {
      sums[which++] = filter_.phases == 1
                          ? to[output] + results_of(groups).begin * inner_
                          : Destination<T>{phases_[output * filter_.phases + phase]};
    }
    loops_.sum_rows(pair.addends, groups.size() * inner_, sums[0], sums[1], prefetch_);
  }

  void merge_phases(int output, Interval groups, Interval results, T* to) {
    const int phases = filter_.phases;
    std::array<const T*, 4> parts{};
    for (int phase = 0; phase < phases; ++phase) parts[phase] = phases_[output * phases + phase];
    const Interval made = results_of(groups);
    const Interval wanted = made & results;
    T* const place = to + wanted.begin * inner_;
    loops_.merge(parts.data(), groups.size(), phases, inner_, wanted == made ? place : merged_[0]);
    if (wanted != made)
      std::copy_n(merged_[0] + (wanted.begin - made.begin) * inner_, wanted.size() * inner_, place);
  }

  const AxisFilter& filter_;
  const VectorLoops<T>& loops_;
  Prefetch<T>& prefetch_;
  Index inner_;
  Interval offsets_;
  Index chunk_;          // The values of k that are done at once.
  bool shares_windows_;  // If not, the taps lie so far apart that each reads a window of its own.
  Index reach_;          // The steps that a shared window is longer than a chunk.
  std::vector<SumPair<T>> sums_;
  ScratchRows<T> windows_, sorted_, phases_, merged_;
  std::array<std::array<const T*, 4>, 2> starts_{};  // By input, and by place in the step.
};

}  // namespace weft::wavelets::cpu
