#include <wavelets/denoise/samples/excluded_samples.hpp>

#include <weft/sdk/random.hpp>
#include <weft/sdk/ranks/collectives.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>

#include <algorithm>
#include <map>

namespace weft::wavelets {
namespace {

using Point = std::array<Index, 3>;

Index offset_of(const Point& point, const Point& steps) {
  return point[0] * steps[0] + point[1] * steps[1] + point[2] * steps[2];
}

Point strides_of(const Tensor& array) {
  return {array.stride(0), array.stride(1), array.stride(2)};
}

/// Writes to an array of float32 or of float64, so that one copy of a loop serves both.
class FloatArray {
 public:
  explicit FloatArray(const Tensor& array)
      : data_(array.bytes()), is_single_(array.holds<float>()) {}

  template <class T>
  void set(Index offset, T value) const {
    if (is_single_) {
      static_cast<float*>(data_)[offset] = static_cast<float>(value);
    } else {
      static_cast<double*>(data_)[offset] = static_cast<double>(value);
    }
  }

 private:
  void* data_;
  bool is_single_;
};

/// Reads the samples of a signal, and tells which are excluded.
template <class T>
class Samples {
 public:
  Samples(const Tensor& whole, const Tensor& alpha, const std::vector<std::uint8_t>& is_flat)
      : values_(whole.data<T>()),
        alphas_(alpha ? alpha.data<T>() : nullptr),
        is_flat_(is_flat.empty() ? nullptr : is_flat.data()),
        axes_(whole.ndim()),
        shape_{whole.shape(0), whole.shape(1), whole.shape(2)},
        strides_(strides_of(whole)) {}

  [[nodiscard]] T at(const Point& point) const { return values_[offset_of(point, strides_)]; }

  [[nodiscard]] bool is_excluded(const Point& point) const {
    const Index offset = offset_of(point, strides_);
    return (is_flat_ != nullptr &&
            is_flat_[(point[0] * shape_[1] + point[1]) * shape_[2] + point[2]] != 0) ||
           is_transparent(offset) || !std::isfinite(static_cast<double>(values_[offset]));
  }

  /// The number of consecutive samples, from this one on, that equal it. It counts up to `most`.
  [[nodiscard]] Index run_length(const Point& point, int axis, int step, Index most) const {
    const Index offset = offset_of(point, strides_);
    if (is_transparent(offset)) return 1;
    most = lesser(most, step > 0 ? shape_[axis] - point[axis] : point[axis] + 1);
    Index length = 1;
    for (; length < most; ++length) {
      const Index next = offset + length * step * strides_[axis];
      if (values_[next] != values_[offset] || is_transparent(next)) break;
    }
    return length;
  }

  [[nodiscard]] bool is_in_run(const Point& point, Index shortest) const {
    for (int axis = axes_; axis-- > 0;) {
      if (run_length(point, axis, 1, shortest) + run_length(point, axis, -1, shortest) > shortest)
        return true;
    }
    return false;
  }

  /// Whether all the point's neighbours, in a plane that contains `axis`, equal `background`.
  [[nodiscard]] bool is_isolated(const Point& point, int axis, T background) const {
    const int across = (axis + 1) % greater(axes_, 2);
    for (int i = 0; i < 9; ++i) {
      Point next = point;
      next[axis] = std::clamp<Index>(point[axis] + i % 3 - 1, 0, shape_[axis] - 1);
      next[across] = std::clamp<Index>(point[across] + i / 3 - 1, 0, shape_[across] - 1);
      if (next != point && at(next) != background) return false;
    }
    return true;
  }

  /// The mean of the nearest included samples. It looks in all 3^d directions at distances that
  /// double from `distance`, and leaves there the distance that succeeded. A rough value is enough:
  /// shrinking moves no coefficient by more than the threshold, whatever the filling is.
  double mean_around(const Point& centre, Index& distance) const {
    const int directions = axes_ == 1 ? 3 : axes_ == 2 ? 9 : 27;
    const Index longest = std::ranges::max(shape_);
    for (;; distance *= 2) {
      double mean = 0;
      int found = 0;
      for (int direction = 0; direction < directions; ++direction) {
        Point point = centre;
        for (int axis = 0, rest = direction; axis < axes_; ++axis, rest /= 3) {
          point[axis] =
              std::clamp<Index>(centre[axis] + (rest % 3 - 1) * distance, 0, shape_[axis] - 1);
        }
        if (!is_excluded(point)) mean += (static_cast<double>(at(point)) - mean) / ++found;
      }
      if (found > 0 || distance >= longest) return mean;
    }
  }

 private:
  [[nodiscard]] bool is_transparent(Index offset) const {
    return alphas_ != nullptr && alphas_[offset] <= 0;
  }

  const T *values_, *alphas_;  // Both have the same strides.
  const std::uint8_t* is_flat_;
  int axes_;
  Point shape_, strides_;
};

/// A signal of any type. Loops dispatch on the type inside, so that they are compiled only once.
struct AnySamples {
  const Tensor& whole;
  const Tensor& alpha;
  const std::vector<std::uint8_t>& is_flat;

  /// Calls `visitor` with the Samples of the signal's own type.
  template <class Visitor>
  decltype(auto) visit(const Visitor& visitor) const {
    return visit_type(whole,
                      [&]<class T>(T) { return visitor(Samples<T>(whole, alpha, is_flat)); });
  }
};

/// Consecutive samples along the last axis.
struct Segment {
  static constexpr Index longest = 128;

  Point first;
  int axis;
  Index count;
  Index number;  ///< The flat index of `first` among the rows that are visited.

  Point operator[](Index i) const {
    return {first[0] + (axis == 0 ? i : 0), first[1] + (axis == 1 ? i : 0),
            first[2] + (axis == 2 ? i : 0)};
  }
};

/// Calls `visit`, on all threads, with short segments that cover some rows of a signal.
void for_each_segment(Kernels& kernels, const Tensor& whole, Interval rows,
                      const std::function<void(const Segment&)>& visit) {
  constexpr Index longest = Segment::longest;
  const int last = whole.ndim() - 1;
  const Index row_size = whole.shape(1) * whole.shape(2);
  const Interval columns = last == 0 ? rows : Interval{0, whole.shape(last)};
  const Index per_line = ceil_div(columns.size(), longest);
  const Index lines = last == 0 ? 1 : rows.size() * row_size / columns.size();
  const Index tasks = ceil_div(lines * per_line, 1024);
  kernels.on_host(tasks, [&](Index task) {
    const Interval own = Interval{0, lines * per_line}.part(task, tasks);
    for (Index i = own.begin; i < own.end; ++i) {
      const Index column = i % per_line * longest;
      const Index number = i / per_line * columns.size() + column;
      const Point first{rows.begin + number / row_size, number % row_size / whole.shape(2),
                        number % whole.shape(2)};
      visit({first, last, lesser(longest, columns.size() - column), number});
    }
  });
}

Point random_point(const Tensor& whole, Index probe) {
  const auto i = static_cast<Index>(random_bits(0, probe) % whole.size());
  const Index row_size = whole.shape(1) * whole.shape(2);
  return {i / row_size, i % row_size / whole.shape(2), i % whole.shape(2)};
}

/// The sample that ends a run of equal samples.
struct RunEnd {
  Index distance;  ///< The distance from the probe that found it.
  double step;
  bool is_isolated;
};

/// Finds the ends of runs by walking from random points along the longest axis. Every rank finds
/// the same ends.
std::map<Point, RunEnd> sample_run_ends(const AnySamples& signal) {
  const Tensor& whole = signal.whole;
  constexpr Index most_probes = 4096;
  const Point shape{whole.shape(0), whole.shape(1), whole.shape(2)};
  const auto axis = static_cast<int>(std::ranges::max_element(shape) - shape.begin());
  std::map<Point, RunEnd> ends;
  Index walked = 0;
  for (Index probe = 0; probe < lesser(most_probes, whole.size()) && walked < 16 * whole.size();
       ++probe) {
    const Point start = random_point(whole, probe);
    Point end = start;
    const RunEnd found = signal.visit([&](const auto& samples) -> RunEnd {
      const Index distance =
          samples.run_length(start, axis, 1, lesser<Index>(4096, whole.size() / 8));
      end[axis] += distance;
      if (end[axis] == shape[axis] || samples.is_excluded(start) || samples.is_excluded(end)) {
        return {distance, 0, false};
      }
      const auto background = samples.at(start);
      return {distance,
              std::abs(static_cast<double>(samples.at(end)) - static_cast<double>(background)),
              samples.is_isolated(end, axis, background)};
    });
    walked += found.distance;
    if (found.step > 0) ends.try_emplace(end, found);
  }
  return ends;
}

/// Noise below one step of the quantiser leaves runs of equal samples, between isolated samples
/// that differ by that step. Returns a length that such runs hardly reach, or 0 if there is no such
/// noise.
Index longest_chance_run(const std::map<Point, RunEnd>& ends) {
  double quantum = std::numeric_limits<double>::infinity();
  for (const auto& [point, end] : ends) {
    if (end.is_isolated) quantum = lesser(quantum, end.step);
  }
  std::vector<Index> distances;
  Index isolated = 0;
  double expected_isolated = 0;
  for (const auto& [point, end] : ends) {
    isolated += end.is_isolated ? 1 : 0;
    if (end.step > 1.5 * quantum) continue;
    if (end.is_isolated) distances.push_back(end.distance);
    expected_isolated += std::pow(1 - 1 / static_cast<double>(end.distance), 7);
  }
  // Two cases are not noise. At the fringe of a clipped highlight, the isolated samples have many
  // heights. In a drawing the marks are joined, so far fewer are isolated than chance would give.
  const Index count = std::ssize(distances);
  if (count < 8 || 4 * count < 3 * isolated || 8 * static_cast<double>(count) < expected_isolated)
    return 0;
  std::ranges::sort(distances);
  return 16 * distances[count / 2];  // Each further median length halves the chance of a run.
}

/// Whether runs of `shortest` samples or more cover much of the signal. It only probes random
/// points, so the usual signal, which has no runs, costs little.
bool has_many_runs(Communicator& ranks, const AnySamples& signal, Index shortest) {
  const Tensor& whole = signal.whole;
  constexpr Index most_probes = 512;
  constexpr Index least_percent = 5;  // That share of zero details lowers the median by 6%.
  const Interval rows = own_rows(ranks, whole.shape(0));
  Index excess = 0;
  for (Index probe = 0; probe < lesser(most_probes, whole.size() / 4); ++probe) {
    const Point point = random_point(whole, probe);
    if (!rows.contains(point[0])) continue;
    signal.visit([&](const auto& samples) {
      if (samples.is_excluded(point)) return;
      excess += (samples.is_in_run(point, shortest) ? 100 : 0) - least_percent;
    });
  }
  return sum_over(ranks, excess) > 0;
}

/// Flags each sample of some rows that lies in a run of `shortest` or more along any axis.
std::vector<std::uint8_t> mark_runs(Kernels& kernels, const AnySamples& signal, Interval rows,
                                    Index shortest) {
  const Tensor& whole = signal.whole;
  const Point shape{rows.size(), whole.shape(1), whole.shape(2)};
  const Point strides{shape[1] * shape[2], shape[2], 1};
  std::vector<std::uint8_t> marks(shape[0] * strides[0]);
  for (int axis = 0; axis < whole.ndim() && !marks.empty(); ++axis) {
    const Index stride = strides[axis];
    const Interval lines{0, std::ssize(marks) / shape[axis]};
    const Index tasks = ceil_div(lines.size(), 256);
    kernels.on_host(tasks, [&](Index task) {
      const Interval own = lines.part(task, tasks);
      for (Index line = own.begin; line < own.end; ++line) {
        const Index first = line / stride * stride * shape[axis] + line % stride;
        Point point{rows.begin + first / strides[0], first % strides[0] / shape[2],
                    first % shape[2]};
        signal.visit([&](const auto& samples) {
          // The first run may begin in another rank's rows.
          Index before = samples.run_length(point, axis, -1, shortest) - 1;
          for (Index i = 0; i < shape[axis]; before = 0) {
            const Index length = samples.run_length(point, axis, 1, shape[axis] - i + shortest);
            if (before + length >= shortest) {
              for (Index j = i; j < lesser(i + length, shape[axis]); ++j)
                marks[first + j * stride] = 1;
            }
            i += length;
            point[axis] += length;
          }
        });
      }
    });
  }
  return marks;
}

}  // namespace

void ExcludedSamples::exclude_flat_regions(Kernels& kernels, Communicator& ranks) {
  const AnySamples signal{whole_, alpha_, is_flat_};
  Index shortest = shortest_flat_run;
  if (!has_many_runs(ranks, signal, shortest)) return;
  const Index by_chance = longest_chance_run(sample_run_ends(signal));
  has_chance_runs_ = by_chance > 0;
  shortest = greater(shortest, by_chance);
  if (has_chance_runs_ && !has_many_runs(ranks, signal, shortest)) return;
  is_flat_ = mark_runs(kernels, signal, own_rows(ranks, whole_.shape(0)), shortest);
  if (ranks.ranks() > 1) is_flat_ = concatenate(ranks, is_flat_);
}

void ExcludedSamples::fill(Kernels& kernels, double scale, const Tensor& marked,
                           const Tensor& filled) const {
  const FloatArray with_nans(marked);
  const FloatArray with_means(filled);
  const Index step = marked.stride(marked.ndim() - 1);
  const AnySamples signal{whole_, alpha_, is_flat_};
  for_each_segment(kernels, whole_, rows_in(marked), [&](const Segment& segment) {
    signal.visit([&](const auto& samples) {
      // A mean from far away serves the next few excluded samples too. The search restarts at
      // fixed positions, so that the result does not depend on where the ranks cut a line.
      Index distance = 1;
      Index search_at = 0;
      double mean = 0;
      for (Index i = -(segment.first[segment.axis] % Segment::longest); i < segment.count; ++i) {
        const Point point = segment[i];
        const bool is_excluded = samples.is_excluded(point);
        if (!is_excluded || point[segment.axis] % Segment::longest == 0) {
          distance = 1;
          search_at = i;
        }
        if (is_excluded && i >= search_at) {
          distance = ceil_div(distance, 2);
          mean = samples.mean_around(point, distance);
          search_at = i + distance / 4;
        }
        if (i < 0) continue;
        const double value = (is_excluded ? mean : static_cast<double>(samples.at(point))) * scale;
        const Index offset = (segment.number + i) * step;
        with_means.set(offset, value);
        with_nans.set(offset, is_excluded ? std::numeric_limits<double>::quiet_NaN() : value);
      }
    });
  });
}

void ExcludedSamples::restore(Kernels& kernels, const Tensor& part,
                              bool leaves_holes_filled) const {
  const Interval rows = rows_in(part);
  const Point strides = strides_of(part);
  const FloatArray result(part);
  const AnySamples signal{whole_, alpha_, is_flat_};
  for_each_segment(kernels, whole_, rows, [&](const Segment& segment) {
    signal.visit([&](const auto& samples) {
      for (Index i = 0; i < segment.count; ++i) {
        const Point point = segment[i];
        if (!samples.is_excluded(point)) continue;
        if (leaves_holes_filled && !std::isfinite(static_cast<double>(samples.at(point)))) continue;
        result.set(offset_of(point, strides) - rows.begin * strides[0], samples.at(point));
      }
    });
  });
}

}  // namespace weft::wavelets
