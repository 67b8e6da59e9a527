// Signals of one axis, a piece at a time: all levels of a pass are done with a piece while it is in
// the cache. Each level asks the next for the stretch that its windows cover.
#pragma once

#include <wavelets/cpu/line.hpp>

namespace weft::wavelets::cpu {

template <class T>
class Pieces {
 public:
  /// In numbers of the signal.
  static constexpr Index longest = 32768;

  explicit Pieces(const Job<T>& job) : job_(job), inner_(job.levels[0].inner) {
    const Index halo = Index{job.filter.length + 2} << job.depth();
    for (int l = 0; l < job.depth(); ++l) {
      stages_.push_back({Line<T>(job), Rows<T>(job.arena, 1, (longest >> l) + halo * inner_),
                         Rows<T>(job.arena, 1, inner_)});
    }
  }

  /// `part` counts the coarsest coefficients for analysis, and samples for synthesis.
  void run(Index batch, Interval part) {
    batch_ = batch;
    part_ = part;
    if (job_.filter.is_synthesis) {
      merge(0, part, job_.signal(batch, part.begin));
    } else {
      split(job_.depth() - 1, part, {band(job_.depth() - 1, 0, part.begin).data});
    }
  }

 private:
  struct Stage {
    Line<T> line;
    Rows<T> stretch, single;  // What the level reads, and one more from the far end.
  };

  [[nodiscard]] Target<T> band(int l, int key, Index k) const {
    return job_.at(job_.levels[l].bands[key], {{batch_}, {k}});
  }

  /// What level l reads: `held` at once, and whatever else the ends need one by one.
  template <class Make>
  auto reader(int l, Interval held, const Make& make) {
    const T* stretch = make(held, stages_[l].stretch[0]);
    return [=, this](Index i) {
      return held.contains(i) ? stretch + (i - held.begin) * inner_
                              : make({i, i + 1}, stages_[l].single[0]);
    };
  }

  void split(int l, Interval coefficients, Target<T> low) {
    const Axis& axis = job_.levels[l].axes[0];
    const auto sample = reader(l, axis.samples_for(coefficients) & Interval{0, axis.samples},
                               [this, l](Interval samples, T* spare) -> const T* {
                                 if (l == 0) return job_.read(batch_, samples, spare);
                                 split(l - 1, samples, {spare});
                                 return spare;
                               });
    stages_[l].line.split(axis, coefficients, sample, low, band(l, 1, 0),
                          job_.share(l, part_) & Interval{0, axis.highs});
  }

  void merge(int l, Interval samples, Target<T> to) {
    const Axis& axis = job_.levels[l].axes[0];
    const Interval window = axis.coefficients_for(axis.pairs_for(samples));
    const auto low =
        reader(l, window & Interval{0, axis.lows}, [this, l](Interval lows, T* spare) -> const T* {
          if (l + 1 == job_.depth()) return band(l, 0, lows.begin).data;
          merge(l + 1, lows, {spare});
          return spare;
        });
    stages_[l].line.merge(
        axis, samples, [&](Index k, bool high) { return high ? band(l, 1, k).data : low(k); }, to);
  }

  const Job<T>& job_;
  Index inner_;
  std::vector<Stage> stages_;
  Index batch_ = 0;
  Interval part_;
};

}  // namespace weft::wavelets::cpu
