#include <wavelets/denoise/holes.hpp>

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

  [[nodiscard]] bool is_hole(const Point& point) const {
    const Index offset = offset_of(point, strides_);
    return (is_flat_ != nullptr &&
            is_flat_[(point[0] * shape_[1] + point[1]) * shape_[2] + point[2]] != 0) ||
           is_erased(offset) || !std::isfinite(static_cast<double>(values_[offset]));
  }

  /// How many samples in a row, from this one on, are equal to it. It counts up to `most`.
  [[nodiscard]] Index run_length(const Point& point, int axis, int step, Index most) const {
    const Index offset = offset_of(point, strides_);
    if (is_erased(offset)) return 1;
    most = lesser(most, step > 0 ? shape_[axis] - point[axis] : point[axis] + 1);
    Index length = 1;
    for (; length < most; ++length) {
      const Index next = offset + length * step * strides_[axis];
      if (values_[next] != values_[offset] || is_erased(next)) break;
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

  /// Whether all its neighbours, in a plane that holds the axis, have the value `ground`.
  [[nodiscard]] bool is_speck(const Point& point, int axis, T ground) const {
    const int across = (axis + 1) % greater(axes_, 2);
    for (int i = 0; i < 9; ++i) {
      Point next = point;
      next[axis] = std::clamp<Index>(point[axis] + i % 3 - 1, 0, shape_[axis] - 1);
      next[across] = std::clamp<Index>(point[across] + i / 3 - 1, 0, shape_[across] - 1);
      if (next != point && at(next) != ground) return false;
    }
    return true;
  }

  /// Looks in all 3^d directions, at distances that double from `distance`, where it leaves the one
  /// that served. It need not be good: shrinking moves no coefficient by more than the threshold,
  /// whatever stands in the hole.
  double mean_around(const Point& hole, Index& distance) const {
    const int directions = axes_ == 1 ? 3 : axes_ == 2 ? 9 : 27;
    const Index longest = std::ranges::max(shape_);
    for (;; distance *= 2) {
      double mean = 0;
      int found = 0;
      for (int direction = 0; direction < directions; ++direction) {
        Point point = hole;
        for (int axis = 0, rest = direction; axis < axes_; ++axis, rest /= 3) {
          point[axis] =
              std::clamp<Index>(hole[axis] + (rest % 3 - 1) * distance, 0, shape_[axis] - 1);
        }
        if (!is_hole(point)) mean += (static_cast<double>(at(point)) - mean) / ++found;
      }
      if (found > 0 || distance >= longest) return mean;
    }
  }

 private:
  [[nodiscard]] bool is_erased(Index offset) const {
    return alphas_ != nullptr && alphas_[offset] <= 0;
  }

  const T *values_, *alphas_;  // With the same strides.
  const std::uint8_t* is_flat_;
  int axes_;
  Point shape_, strides_;
};

/// Neighbouring samples along the last axis.
struct Stretch {
  static constexpr Index longest = 128;

  Point first;
  int axis;
  Index count;
  Index number;  ///< Of the first, in the rows that are visited.

  Point operator[](Index i) const {
    return {first[0] + (axis == 0 ? i : 0), first[1] + (axis == 1 ? i : 0),
            first[2] + (axis == 2 ? i : 0)};
  }
};

/// Covers some rows of a signal with short stretches, on all threads.
void for_each_stretch(Engine& engine, const Tensor& whole, Interval rows,
                      const std::function<void(const Stretch&)>& visit) {
  constexpr Index longest = Stretch::longest;
  const int last = whole.ndim() - 1;
  const Index row_size = whole.shape(1) * whole.shape(2);
  const Interval columns = last == 0 ? rows : Interval{0, whole.shape(last)};
  const Index per_line = ceil_div(columns.size(), longest);
  const Index lines = last == 0 ? 1 : rows.size() * row_size / columns.size();
  const Index tasks = ceil_div(lines * per_line, 1024);
  engine.on_host(tasks, [&](Index task) {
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
  Index distance;  ///< From the probe that found it.
  double step;
  bool is_speck;
};

/// Walks from random points along the longest axis. Every rank finds the same ends.
template <class T>
std::map<Point, RunEnd> sample_run_ends(const Tensor& whole, const Samples<T>& samples) {
  constexpr Index most_probes = 4096;
  const Point shape{whole.shape(0), whole.shape(1), whole.shape(2)};
  const auto axis = static_cast<int>(std::ranges::max_element(shape) - shape.begin());
  std::map<Point, RunEnd> ends;
  Index walked = 0;
  for (Index probe = 0; probe < lesser(most_probes, whole.size()) && walked < 16 * whole.size();
       ++probe) {
    const Point start = random_point(whole, probe);
    const Index distance =
        samples.run_length(start, axis, 1, lesser<Index>(4096, whole.size() / 8));
    walked += distance;
    Point end = start;
    end[axis] += distance;
    if (end[axis] == shape[axis] || samples.is_hole(start) || samples.is_hole(end)) continue;
    const T ground = samples.at(start);
    const double step =
        std::abs(static_cast<double>(samples.at(end)) - static_cast<double>(ground));
    if (step > 0)
      ends.try_emplace(end, RunEnd{distance, step, samples.is_speck(end, axis, ground)});
  }
  return ends;
}

/// Noise below one step of the quantiser leaves runs of equal samples, with lone specks of that one
/// step between them. Returns a length that such runs hardly reach, or 0 if there is no such noise.
Index longest_chance_run(const std::map<Point, RunEnd>& ends) {
  double quantum = std::numeric_limits<double>::infinity();
  for (const auto& [point, end] : ends) {
    if (end.is_speck) quantum = lesser(quantum, end.step);
  }
  std::vector<Index> distances;
  Index specks = 0;
  double expected_specks = 0;
  for (const auto& [point, end] : ends) {
    specks += end.is_speck ? 1 : 0;
    if (end.step > 1.5 * quantum) continue;
    if (end.is_speck) distances.push_back(end.distance);
    expected_specks += std::pow(1 - 1 / static_cast<double>(end.distance), 7);
  }
  // The specks at the fringe of a clipped highlight are of many heights. The marks of a drawing are
  // joined, so far fewer of them are specks than chance would give.
  const Index count = std::ssize(distances);
  if (count < 8 || 4 * count < 3 * specks || 8 * static_cast<double>(count) < expected_specks)
    return 0;
  std::ranges::sort(distances);
  return 16 * distances[count / 2];  // Each median length halves the chance.
}

/// A few probes settle it for a signal that has no runs, which is the usual one.
template <class T>
bool has_many_runs(Communicator& ranks, const Tensor& whole, const Samples<T>& samples,
                   Index shortest) {
  constexpr Index most_probes = 512;
  constexpr Index least_percent = 5;  // So many zeros lower the median by 6%.
  const Interval rows = own_rows(ranks, whole.shape(0));
  Index excess = 0;
  for (Index probe = 0; probe < lesser(most_probes, whole.size() / 4); ++probe) {
    const Point point = random_point(whole, probe);
    if (!rows.contains(point[0]) || samples.is_hole(point)) continue;
    excess += (samples.is_in_run(point, shortest) ? 100 : 0) - least_percent;
  }
  return sum_over(ranks, excess) > 0;
}

/// For each sample of some rows, whether it is in a run of `shortest` or more along any axis.
template <class T>
std::vector<std::uint8_t> mark_runs(Engine& engine, const Tensor& whole, const Samples<T>& samples,
                                    Interval rows, Index shortest) {
  const Point shape{rows.size(), whole.shape(1), whole.shape(2)};
  const Point strides{shape[1] * shape[2], shape[2], 1};
  std::vector<std::uint8_t> marks(shape[0] * strides[0]);
  for (int axis = 0; axis < whole.ndim() && !marks.empty(); ++axis) {
    const Index stride = strides[axis];
    const Interval lines{0, std::ssize(marks) / shape[axis]};
    const Index tasks = ceil_div(lines.size(), 256);
    engine.on_host(tasks, [&](Index task) {
      const Interval own = lines.part(task, tasks);
      for (Index line = own.begin; line < own.end; ++line) {
        const Index first = line / stride * stride * shape[axis] + line % stride;
        Point point{rows.begin + first / strides[0], first % strides[0] / shape[2],
                    first % shape[2]};
        Index before =
            samples.run_length(point, axis, -1, shortest) - 1;  // In another rank's rows.
        for (Index i = 0; i < shape[axis]; before = 0) {
          const Index length = samples.run_length(point, axis, 1, shape[axis] - i + shortest);
          if (before + length >= shortest) {
            for (Index j = i; j < lesser(i + length, shape[axis]); ++j)
              marks[first + j * stride] = 1;
          }
          i += length;
          point[axis] += length;
        }
      }
    });
  }
  return marks;
}

}  // namespace

void Holes::find_flat_stretches(Engine& engine, Communicator& ranks) {
  visit_type(whole_, [&]<class T>(T) {
    const Samples<T> samples(whole_, alpha_, {});
    Index shortest = 8;
    if (!has_many_runs(ranks, whole_, samples, shortest)) return;
    const Index by_chance = longest_chance_run(sample_run_ends(whole_, samples));
    has_chance_runs_ = by_chance > 0;
    shortest = greater(shortest, by_chance);
    if (has_chance_runs_ && !has_many_runs(ranks, whole_, samples, shortest)) return;
    is_flat_ = mark_runs(engine, whole_, samples, own_rows(ranks, whole_.shape(0)), shortest);
    if (ranks.ranks() > 1) is_flat_ = concatenate(ranks, is_flat_);
  });
}

void Holes::fill(Engine& engine, double scale, const Tensor& marked, const Tensor& filled) const {
  visit_type(whole_, [&]<class From>(From) {
    visit_float_type(marked.dtype(), [&]<class To>(To) {
      const Samples<From> samples(whole_, alpha_, is_flat_);
      for_each_stretch(engine, whole_, rows_in(marked), [&](const Stretch& stretch) {
        To* const with_nans = marked.data<To>() + stretch.number;
        To* const with_means = filled.data<To>() + stretch.number;
        // A mean from far away serves the next few holes too. The search starts afresh at fixed
        // places, so that it gives the same wherever the ranks cut a line.
        Index distance = 1;
        Index search_at = 0;
        double mean = 0;
        for (Index i = -(stretch.first[stretch.axis] % Stretch::longest); i < stretch.count; ++i) {
          const Point point = stretch[i];
          const bool is_hole = samples.is_hole(point);
          if (!is_hole || point[stretch.axis] % Stretch::longest == 0) {
            distance = 1;
            search_at = i;
          }
          if (is_hole && i >= search_at) {
            distance = ceil_div(distance, 2);
            mean = samples.mean_around(point, distance);
            search_at = i + distance / 4;
          }
          if (i < 0) continue;
          with_means[i] =
              static_cast<To>((is_hole ? mean : static_cast<double>(samples.at(point))) * scale);
          with_nans[i] = is_hole ? std::numeric_limits<To>::quiet_NaN() : with_means[i];
        }
      });
    });
  });
}

void Holes::restore(Engine& engine, const Tensor& part) const {
  const Interval rows = rows_in(part);
  const Point strides = strides_of(part);
  visit_type(whole_, [&]<class From>(From) {
    visit_float_type(part.dtype(), [&]<class To>(To) {
      const Samples<From> samples(whole_, alpha_, is_flat_);
      To* const result = part.data<To>();
      for_each_stretch(engine, whole_, rows, [&](const Stretch& stretch) {
        for (Index i = 0; i < stretch.count; ++i) {
          const Point point = stretch[i];
          if (!samples.is_hole(point)) continue;
          result[offset_of(point, strides) - rows.begin * strides[0]] =
              static_cast<To>(samples.at(point));
        }
      });
    });
  });
}

bool has_erased_pixels(const Tensor& alpha) {
  if (!alpha) return false;
  // Without its last axis, of one element, the array is walked in long lines.
  std::vector<Index> shape;
  std::vector<Index> strides;
  for (int axis = 0; axis + 1 < alpha.ndim(); ++axis) {
    shape.push_back(alpha.shape(axis));
    strides.push_back(alpha.stride(axis));
  }
  const Tensor plane(alpha.bytes(), alpha.dtype(), shape, strides);
  bool found = false;
  visit_type(plane, [&]<class T>(T) {
    for_each_line(plane, plane, [&](Index start, Index, Index count, Index step, Index) {
      const T* values = plane.data<T>() + start;
      for (Index i = 0; i < count && !found; ++i) found = values[i * step] <= 0;
    });
  });
  return found;
}

Tensor alpha_of(const Tensor& array, const Options& attributes) {
  const bool* has_alpha = find_item<bool>(attributes, "has-alpha");
  const int last = array.ndim() - 1;
  if (has_alpha == nullptr || !*has_alpha || last == 0 || array.shape(last) < 2) return {};
  return array.slice(last, array.shape(last) - 1, 1);
}

DeviceTensor with_erased_pixels_black(Engine& engine, const Tensor& picture) {
  DeviceTensor copy = allocate_like(engine.host_arena(), picture, picture.dtype());
  pack(picture, copy.view.bytes());
  const Index channels = picture.shape(picture.ndim() - 1);
  visit_type(picture, [&]<class T>(T) {
    T* const samples = copy.view.data<T>();
    for (Index end = channels, size = picture.size(); end <= size; end += channels) {
      if (samples[end - 1] <= 0) std::fill_n(samples + end - channels, channels, 0);
    }
  });
  return copy;
}

}  // namespace weft::wavelets
