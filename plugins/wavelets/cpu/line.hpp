// One level along the last axis, whose samples are adjacent in memory. Once the even and the odd
// samples are separated, the window of every coefficient is a column of F shifted rows.
#pragma once

#include <wavelets/cpu/pass_context.hpp>

#include <algorithm>
#include <vector>

namespace weft::wavelets::cpu {

/// A sample has `inner` elements, such as a pixel's channels.
template <class T>
class LineTransform {
 public:
  LineTransform(const PassContext<T>& pass, Prefetch<T>& prefetch)
      : pass_(pass),
        prefetch_(prefetch),
        inner_(pass.has_lines() ? pass.levels[0].inner : 1),
        chunk_(greater<Index>(chunk_bytes / sizeof(T) / inner_, pass.filter.length)),
        scratch_(pass.arena, 4, (chunk_ + pass.filter.length) * inner_),
        interleaved_(pass.arena, 1, shuffles() ? 2 * chunk_ : 0),
        window_(pass.filter.length) {}

  /// `sample(i)` points to sample i, and to those after it as far as the windows reach. `low`
  /// starts with the first of the coefficients. `high` is a whole band, of which `kept` is written.
  template <class Sample>
  void analyse(const Axis& axis, Interval coefficients, const Sample& sample, Destination<T> low,
               Destination<T> high, Interval kept) {
    // Chunks start on the cache lines of `high`, so that its stores can be streamed.
    for (Index k = coefficients.begin, end = 0; k < coefficients.end; k = end) {
      end = k + chunk_ - (high.streams && inner_ == 1 ? (high + k).past_line() : 0);
      const Interval chunk = coefficients & Interval{k, end};
      deinterleave(axis, axis.samples_for(chunk), sample);
      const Interval both = (chunk & kept).empty() ? Interval{k, k} : chunk & kept;
      for (const Interval part : {Interval{k, both.begin}, both, Interval{both.end, chunk.end}}) {
        if (part.empty()) continue;
        const Index skipped = (part.begin - k) * inner_;
        pass_.loops.filter_rows(
            pass_.filter, window_of(scratch_[0] + skipped, scratch_[1] + skipped),
            part.size() * inner_, low + (part.begin - coefficients.begin) * inner_,
            part == both ? high + part.begin * inner_ : Destination<T>{scratch_[2]}, prefetch_);
      }
    }
  }

  /// Whether vector shuffles can separate even and odd samples while they are filtered.
  [[nodiscard]] bool shuffles() const { return inner_ == 1 && std::is_floating_point_v<T>; }

  /// Filters across a window of whole lines, and then along both results, into four bands. Where
  /// shuffles apply, this saves one pass through the cache. `quarters` has four rows of
  /// quarter_size().
  void analyse_two_axes(const Axis& axis, const T* const* lines, const ScratchRows<T>& quarters,
                        const Destination<T>* bands) {
    const Index margin = round_up(axis.taps, 16);
    const std::array parts{quarters[0] + margin, quarters[1] + margin, quarters[2] + margin,
                           quarters[3] + margin};
    const auto sample = [&](int high, Index i) -> T& { return parts[2 * high + (i & 1)][i >> 1]; };
    pass_.loops.filter_rows_deinterleaved(pass_.filter, lines, axis.samples / 2, parts.data(),
                                          prefetch_);
    if (const Index last = axis.samples - 1; last % 2 == 0) {
      const Pair<T> pair = pass_.filter([&](int j) { return lines[j][last]; });
      sample(0, last) = pair.first;
      sample(1, last) = pair.second;
    }
    const Interval window = axis.samples_for({0, axis.lows});
    for_each_outside(window, {0, axis.samples}, [&](Index i) {
      const Extension extension = axis.sample(i);
      for (int high = 0; high < 2; ++high)
        sample(high, i) = extension.evaluate([&](Index n) { return sample(high, n); });
    });
    for (int high = 0; high < 2; ++high) {
      pass_.loops.filter_rows(
          pass_.filter, window_of(&sample(high, window.begin), &sample(high, window.begin + 1)),
          axis.lows, bands[2 * high], bands[2 * high + 1], prefetch_);
    }
  }

  static Index quarter_size(const Axis& axis) {
    return axis.samples / 2 + 2 * round_up(axis.taps, 16);
  }

  /// `coefficient(k, high)` points to coefficient k of a band, and to those after it. `to` starts
  /// with the first of `samples`.
  template <class Coefficient>
  void synthesise(const Axis& axis, Interval samples, const Coefficient& coefficient,
                  Destination<T> to) {
    const Interval all = axis.pairs_for(samples);
    // Pairs whose windows pass an end are done separately, in whole cache lines, so that the rest
    // is read in place.
    const Index edge = round_up(axis.taps / 2 + 1, 16);
    for (Index p = all.begin; p < all.end;) {
      const Index available = p == all.begin ? edge : (all.end - edge - p) / 16 * 16;
      const Interval pairs =
          all & Interval{p, p + (available > 0 ? lesser(available, chunk_) : chunk_)};
      const Interval window = axis.coefficients_for(pairs);
      const T* const* rows = window_of(gather(axis, window, false, coefficient),
                                       gather(axis, window, true, coefficient));
      const Interval made = Interval{0, 2 * pairs.size()}.shifted(axis.first_of_pair(p));
      const Interval wanted = made & samples;
      const Destination<T> place = to + (wanted.begin - samples.begin) * inner_;
      if (shuffles()) {
        pass_.loops.filter_rows_interleaved(
            pass_.filter, rows, pairs.size(),
            wanted == made ? place : Destination<T>{interleaved_[0]}, prefetch_);
        if (wanted != made)
          std::copy_n(interleaved_[0] + (wanted.begin - made.begin), wanted.size(), place.data);
      } else {
        pass_.loops.filter_rows(pass_.filter, rows, pairs.size() * inner_, {scratch_[2]},
                                {scratch_[3]}, prefetch_);
        const bool starts_with_pair = wanted.begin == made.begin;
        copy_samples(scratch_[starts_with_pair ? 2 : 3], 1, place.data, 2, (wanted.size() + 1) / 2);
        copy_samples(starts_with_pair ? scratch_[3] : scratch_[2] + inner_, 1, place.data + inner_,
                     2, wanted.size() / 2);
      }
      p = pairs.end;
    }
  }

 private:
  static constexpr Index chunk_bytes = 2048;  // The scratch rows stay in the first-level cache.

  /// Calls `visit` on the indices of `all` that are not in `inside`, which lies within `all`.
  template <class Visitor>
  static void for_each_outside(Interval all, Interval inside, const Visitor& visit) {
    if (inside.empty()) inside = {all.end, all.end};
    for (Index i = all.begin; i < inside.begin; ++i) visit(i);
    for (Index i = inside.end; i < all.end; ++i) visit(i);
  }

  const T* const* window_of(const T* even, const T* odd) {
    for (int j = 0; j < pass_.filter.length; ++j)
      window_[j] = (j % 2 == 0 ? even : odd) + j / 2 * inner_;
    return window_.data();
  }

  /// std::copy_n would call memmove for each pixel.
  void copy_samples(const T* from, Index from_step, T* to, Index to_step, Index count) const {
    const auto copy = [&](auto size) {
      for (Index i = 0; i < count; ++i) {
        for (Index c = 0; c < size; ++c)
          to[i * to_step * size + c] = from[i * from_step * size + c];
      }
    };
    if (inner_ == 1) return copy(std::integral_constant<Index, 1>());
    if (inner_ == 2) return copy(std::integral_constant<Index, 2>());
    if (inner_ == 3) return copy(std::integral_constant<Index, 3>());
    if (inner_ == 4) return copy(std::integral_constant<Index, 4>());
    copy(inner_);
  }

  template <class Sample>
  void deinterleave(const Axis& axis, Interval window, const Sample& sample) {
    const Interval pairs{0, window.size() / 2};
    const Interval inside =
        pairs & Interval{(1 - window.begin) >> 1, (axis.samples - window.begin) >> 1};
    if (!inside.empty()) {
      const T* x = sample(window.begin + 2 * inside.begin);
      T* even = scratch_[0] + inside.begin * inner_;
      T* odd = scratch_[1] + inside.begin * inner_;
      if (inner_ == 1) {
        pass_.loops.deinterleave(x, inside.size(), even, odd);
      } else {
        copy_samples(x, 2, even, 1, inside.size());
        copy_samples(x + inner_, 2, odd, 1, inside.size());
      }
    }
    for_each_outside(pairs, inside, [&](Index p) {
      for (int odd = 0; odd < 2; ++odd) {
        axis.sample(window.begin + 2 * p + odd)
            .evaluate(sample, inner_, scratch_[odd] + p * inner_);
      }
    });
  }

  /// A window of a band. It is copied only if it passes an end.
  template <class Coefficient>
  const T* gather(const Axis& axis, Interval window, bool high, const Coefficient& coefficient) {
    const Interval inside = window & Interval{0, axis.count(high)};
    if (inside == window) return coefficient(window.begin, high);
    T* const copy = scratch_[high ? 1 : 0];
    const auto fetch = [&](Index k, Index count) {
      std::copy_n(coefficient(axis.coefficient(k, high), high), count * inner_,
                  copy + (k - window.begin) * inner_);
    };
    if (!inside.empty()) fetch(inside.begin, inside.size());
    for_each_outside(window, inside, [&](Index k) { fetch(k, 1); });
    return copy;
  }

  const PassContext<T>& pass_;
  Prefetch<T>& prefetch_;
  Index inner_, chunk_;
  ScratchRows<T> scratch_, interleaved_;
  std::vector<const T*> window_;
};

}  // namespace weft::wavelets::cpu
