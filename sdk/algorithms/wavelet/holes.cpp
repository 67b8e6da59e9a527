#include <algorithms/wavelet/holes.hpp>

#include <algorithms/wavelet/convert.hpp>
#include <algorithms/wavelet/slabs.hpp>

#include <algorithm>

namespace weft::wavelet {
namespace {

/// Looks in all 3^d directions, at doubling distances. It need not be good: shrinking moves no
/// coefficient by more than the threshold, whatever stands in the hole.
template <class T>
double mean_around(const Tensor& whole, const std::array<Index, 3>& hole) {
  const int directions = whole.ndim() == 1 ? 3 : whole.ndim() == 2 ? 9 : 27;
  const Index longest = std::max({whole.shape(0), whole.shape(1), whole.shape(2)});
  for (Index distance = 1; distance < 2 * longest; distance *= 2) {
    double mean = 0;
    int found = 0;
    for (int direction = 0; direction < directions; ++direction) {
      Index offset = 0;
      for (int axis = 0, rest = direction; axis < whole.ndim(); ++axis, rest /= 3) {
        offset +=
            std::clamp<Index>(hole[axis] + (rest % 3 - 1) * distance, 0, whole.shape(axis) - 1) *
            whole.stride(axis);
      }
      if (const double value = whole.data<T>()[offset]; std::isfinite(value))
        mean += (value - mean) / ++found;
    }
    if (found > 0) return mean;
  }
  return 0;
}

/// Calls `visitor` with zeros of both arrays' types.
template <class Visitor>
void visit_both(const Tensor& a, const Tensor& b, const Visitor& visitor) {
  visit_float_type(a.dtype(), [&](auto in_a) {
    visit_float_type(b.dtype(), [&](auto in_b) { visitor(in_a, in_b); });
  });
}

}  // namespace

void fill_holes(Engine& engine, const Tensor& whole, const Tensor& part) {
  const Index tasks = ceil_div(part.size(), 1 << 16);
  const Index first_row = rows_in(part).begin;
  visit_both(whole, part, [&]<class From, class To>(From, To) {
    To* const values = part.data<To>();
    engine.on_host(tasks, [&](Index task) {
      const Interval own = Interval{0, part.size()}.part(task, tasks);
      for (Index i = own.begin; i < own.end; ++i) {
        if (std::isfinite(values[i])) continue;
        const Index line = i / part.shape(2);
        values[i] = static_cast<To>(mean_around<From>(
            whole, {first_row + line / part.shape(1), line % part.shape(1), i % part.shape(2)}));
      }
    });
  });
}

void restore_holes(const Tensor& from, const Tensor& to) {
  visit_both(from, to, [&]<class From, class To>(From, To) {
    for_each_line(from, to, [&](Index a, Index b, Index count, Index a_step, Index b_step) {
      const From* original = from.data<From>() + a;
      To* result = to.data<To>() + b;
      for (Index i = 0; i < count; ++i) {
        if (!std::isfinite(original[i * a_step]))
          result[i * b_step] = static_cast<To>(original[i * a_step]);
      }
    });
  });
}

}  // namespace weft::wavelet
