#include "wavelets/checks/lines.hpp"

#include <algorithm>
#include <utility>

namespace weft::oracle {

using test::Array;

Index wrapped(Index i, Index n) { return (i % n + n) % n; }

Array along(const Array& array, int axis, Index new_length,
            const std::function<Line(const Line&, Index)>& change) {
  test::Shape shape = array.shape;
  const Index length = std::exchange(shape[axis], new_length);
  const Index step = array.tensor().stride(axis);
  Array result(shape);
  for (Index number = 0; number < std::ssize(array.values) / length; ++number) {
    Line line(length);
    for (Index i = 0; i < length; ++i)
      line[i] = array.values[(number / step * length + i) * step + number % step];
    line = change(line, number);
    for (Index i = 0; i < new_length; ++i)
      result.values[(number / step * new_length + i) * step + number % step] = line.at(i);
  }
  return result;
}

// It applies the rule of the mode until the index is inside.
double extended(const Line& x, Index i, const std::string& mode) {
  const Index n = std::ssize(x);
  if (i >= 0 && i < n) return x[i];
  const Index edge = i < 0 ? 0 : n - 1;
  const Index outwards = i < 0 ? -1 : 1;
  if (mode == "zero") return 0;
  if (mode == "constant") return x[edge];
  if (mode == "periodic") return x[wrapped(i, n)];
  if (mode == "periodization") return x[std::min(wrapped(i, n + n % 2), n - 1)];
  if (mode == "smooth")
    return x[edge] + static_cast<double>(std::abs(i - edge)) * (x[edge] - x[edge - outwards]);
  if (mode == "symmetric") return extended(x, 2 * edge + outwards - i, mode);
  if (mode == "antisymmetric") return -extended(x, 2 * edge + outwards - i, mode);
  if (mode == "reflect") return extended(x, 2 * edge - i, mode);
  return 2 * x[edge] - extended(x, 2 * edge - i, mode);
}

Array plus(Array sum, const Array& term, double weight) {
  for (std::size_t i = 0; i < sum.values.size(); ++i) sum.values[i] += weight * term.values.at(i);
  return sum;
}

}  // namespace weft::oracle
