// One level along the last axis, where neighbouring samples are neighbours in memory. Once even and
// odd samples are apart, the window of every coefficient is a column of F shifted rows.
#pragma once

#include <algorithms/wavelet/cpu/job.hpp>

#include <algorithm>
#include <vector>

namespace weft::wavelet::cpu {

/// A sample is `inner` numbers, such as a pixel's channels.
template <class T>
class Line {
 public:
  explicit Line(const Job<T>& job)
      : job_(job),
        inner_(job.has_lines() ? job.levels[0].inner : 1),
        chunk_(greater<Index>(chunk_bytes / sizeof(T) / inner_, job.filter.length)),
        scratch_(job.arena, 4, (chunk_ + job.filter.length) * inner_),
        window_(job.filter.length) {}

  /// `sample(i)` points to sample i, and to those after it as far as the windows reach. `low`
  /// starts with the first of the coefficients. `high` is a whole band, of which `kept` is written.
  template <class Sample>
  void split(const Axis& axis, Interval coefficients, const Sample& sample, Target<T> low,
             Target<T> high, Interval kept) {
    for (Index k = coefficients.begin; k < coefficients.end; k += chunk_) {
      const Interval chunk = coefficients & Interval{k, k + chunk_};
      unzip(axis, axis.samples_for(chunk), sample);
      const Interval both = (chunk & kept).empty() ? Interval{k, k} : chunk & kept;
      for (const Interval part : {Interval{k, both.begin}, both, Interval{both.end, chunk.end}}) {
        if (part.empty()) continue;
        filter(scratch_[0] + (part.begin - k) * inner_, scratch_[1] + (part.begin - k) * inner_,
               part.size(), low + (part.begin - coefficients.begin) * inner_,
               part == both ? high + part.begin * inner_ : Target<T>{scratch_[2]});
      }
    }
  }

  /// `coefficient(k, high)` points into a band in the same way. `to` starts with the first sample.
  template <class Coefficient>
  void merge(const Axis& axis, Interval samples, const Coefficient& coefficient, Target<T> to) {
    for (Index n = samples.begin; n < samples.end; n += 2 * chunk_) {
      const Interval chunk = samples & Interval{n, n + 2 * chunk_};
      const Interval pairs = axis.pairs_for(chunk);
      const Interval window = axis.coefficients_for(pairs);
      const T* lows = gather(axis, window, false, coefficient);
      const T* highs = gather(axis, window, true, coefficient);
      filter(lows, highs, pairs.size(), {scratch_[2]}, {scratch_[3]});
      const bool starts_with_pair = axis.first_of_pair(pairs.begin) == n;
      zip(starts_with_pair ? scratch_[2] : scratch_[3],
          starts_with_pair ? scratch_[3] : scratch_[2] + inner_, chunk.size(),
          to + (n - samples.begin) * inner_);
    }
  }

  Upcoming<T> upcoming;

 private:
  static constexpr Index chunk_bytes = 2048;  // The scratch rows stay in the first-level cache.

  /// Calls `visit` on those of `all` that are not `inside`, which lies within it.
  template <class Visitor>
  static void for_each_outside(Interval all, Interval inside, const Visitor& visit) {
    if (inside.empty()) inside = {all.end, all.end};
    for (Index i = all.begin; i < inside.begin; ++i) visit(i);
    for (Index i = inside.end; i < all.end; ++i) visit(i);
  }

  void filter(const T* even, const T* odd, Index count, Target<T> first, Target<T> second) {
    for (int j = 0; j < job_.filter.length; ++j)
      window_[j] = (j % 2 == 0 ? even : odd) + j / 2 * inner_;
    job_.vectors.across(job_.filter, window_.data(), count * inner_, first, second, upcoming);
  }

  /// std::copy_n would call memmove for each pixel.
  void copy_samples(const T* from, Index from_step, T* to, Index to_step, Index count) const {
    const auto copy = [&](auto size) {
      for (Index i = 0; i < count; ++i) {
        for (Index c = 0; c < size; ++c)
          to[i * to_step * size + c] = from[i * from_step * size + c];
      }
    };
    if (inner_ == 2) return copy(std::integral_constant<Index, 2>());
    if (inner_ == 3) return copy(std::integral_constant<Index, 3>());
    if (inner_ == 4) return copy(std::integral_constant<Index, 4>());
    copy(inner_);
  }

  template <class Sample>
  void unzip(const Axis& axis, Interval window, const Sample& sample) {
    const Interval pairs{0, window.size() / 2};
    const Interval inside =
        pairs & Interval{(1 - window.begin) >> 1, (axis.samples - window.begin) >> 1};
    if (!inside.empty()) {
      const T* x = sample(window.begin + 2 * inside.begin);
      T* even = scratch_[0] + inside.begin * inner_;
      T* odd = scratch_[1] + inside.begin * inner_;
      if (inner_ == 1) {
        job_.vectors.unzip(x, inside.size(), even, odd);
      } else {
        copy_samples(x, 2, even, 1, inside.size());
        copy_samples(x + inner_, 2, odd, 1, inside.size());
      }
    }
    for_each_outside(pairs, inside, [&](Index p) {
      for (int odd = 0; odd < 2; ++odd) {
        axis.sample(window.begin + 2 * p + odd).of(sample, inner_, scratch_[odd] + p * inner_);
      }
    });
  }

  void zip(const T* even, const T* odd, Index samples, Target<T> to) const {
    const Index zipped = inner_ == 1 ? samples / 2 : 0;
    job_.vectors.zip(even, odd, zipped, to);
    copy_samples(even + zipped, 1, to.data + 2 * zipped, 2, (samples + 1) / 2 - zipped);
    copy_samples(odd, 1, to.data + inner_, 2, samples / 2 - zipped);
  }

  /// A window of a band: in place, unless it passes an end.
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

  const Job<T>& job_;
  Index inner_, chunk_;
  Rows<T> scratch_;
  std::vector<const T*> window_;
};

}  // namespace weft::wavelet::cpu
