// Transforms signals of one axis a segment at a time, so that all levels of a pass use a segment
// while it is in the cache. Each level asks the next for the interval that its windows cover.
#pragma once

#include <wavelets/cpu/line.hpp>

namespace weft::wavelets::cpu {

template <class T>
class SegmentedTransform {
 public:
  /// The most elements of the signal in one segment.
  static constexpr Index longest = 32768;

  [[gnu::cold]] explicit SegmentedTransform(const PassContext<T>& pass)
      : pass_(pass), inner_(pass.levels[0].inner) {
    const Index halo = Index{pass.filter.length + 2} << pass.depth();
    for (int l = 0; l < pass.depth(); ++l) {
      stages_.push_back({LineTransform<T>(pass, prefetch_),
                         ScratchRows<T>(pass.arena, 1, (longest >> l) + halo * inner_),
                         ScratchRows<T>(pass.arena, 1, inner_)});
    }
  }

  /// `part` counts the coarsest coefficients for analysis, and samples for synthesis.
  void run(Index batch, Interval part) {
    batch_ = batch;
    part_ = part;
    const Interval next = part.shifted(part.size());
    if (pass_.filter.is_synthesis) {
      if (pass_.prefetches) prefetch_details(next);
      synthesise(0, part, pass_.signal(batch, part.begin));
    } else {
      if (pass_.prefetches && !pass_.converts()) prefetch_samples(next);
      analyse(pass_.depth() - 1, part, {band(pass_.depth() - 1, 0, part.begin).data});
    }
  }

 private:
  struct Stage {
    LineTransform<T> line;
    ScratchRows<T> segment, single;  // The level's input, and one more sample from the far end.
  };

  [[nodiscard]] Destination<T> band(int l, int key, Index k) const {
    return pass_.at(pass_.levels[l].bands[key], {{batch_}, {k}});
  }

  void prefetch_details(Interval samples) {
    for (int l = pass_.depth() - 1; l >= 0; --l) {
      const Interval details = Interval{samples.begin >> (l + 1), samples.end >> (l + 1)} &
                               Interval{0, pass_.levels[l].axes[0].highs};
      if (!details.empty()) prefetch_.add(band(l, 1, details.begin).data, details.size() * inner_);
    }
  }

  void prefetch_samples(Interval coarsest) {
    const Interval samples =
        Interval{coarsest.begin << pass_.depth(), coarsest.end << pass_.depth()} &
        Interval{0, pass_.levels[0].axes[0].samples};
    if (!samples.empty())
      prefetch_.add(pass_.signal(batch_, samples.begin).data, samples.size() * inner_);
  }

  /// Returns a function from an index to the input of level l. It makes the interval `held` at
  /// once, and any other sample that the boundary extension needs on demand.
  template <class Make>
  auto reader(int l, Interval held, const Make& make) {
    const T* segment = make(held, stages_[l].segment[0]);
    return [=, this](Index i) {
      return held.contains(i) ? segment + (i - held.begin) * inner_
                              : make({i, i + 1}, stages_[l].single[0]);
    };
  }

  void analyse(int l, Interval coefficients, Destination<T> low) {
    const Axis& axis = pass_.levels[l].axes[0];
    const auto sample = reader(l, axis.samples_for(coefficients) & Interval{0, axis.samples},
                               [this, l](Interval samples, T* spare) -> const T* {
                                 if (l == 0) return pass_.read(batch_, samples, spare);
                                 analyse(l - 1, samples, {spare});
                                 return spare;
                               });
    stages_[l].line.analyse(axis, coefficients, sample, low, band(l, 1, 0),
                            pass_.owned_at(l, part_) & Interval{0, axis.highs});
  }

  void synthesise(int l, Interval samples, Destination<T> to) {
    const Axis& axis = pass_.levels[l].axes[0];
    const Interval window = axis.coefficients_for(axis.pairs_for(samples));
    const auto low =
        reader(l, window & Interval{0, axis.lows}, [this, l](Interval lows, T* spare) -> const T* {
          if (l + 1 == pass_.depth()) return band(l, 0, lows.begin).data;
          synthesise(l + 1, lows, {spare});
          return spare;
        });
    stages_[l].line.synthesise(
        axis, samples, [&](Index k, bool high) { return high ? band(l, 1, k).data : low(k); }, to);
  }

  const PassContext<T>& pass_;
  Index inner_;
  Prefetch<T> prefetch_;
  std::vector<Stage> stages_;
  Index batch_ = 0;
  Interval part_;
};

}  // namespace weft::wavelets::cpu
