// What the wavelet oracles share: an array as lines along one axis, and a line past its ends.
#pragma once

#include <functional>

#include "check/support/array.hpp"

namespace weft::oracle {

using Line = std::vector<double>;

/// i modulo n, from 0.
Index wrapped(Index i, Index n);

/// Calls `change` on each line along an axis, with the line's number.
test::Array along(const test::Array& array, int axis, Index new_length,
                  const std::function<Line(const Line&, Index)>& change);

/// Sample i of a line that one of PyWavelets' modes extends.
double extended(const Line& x, Index i, const std::string& mode);

test::Array plus(test::Array sum, const test::Array& term, double weight = 1);

}  // namespace weft::oracle
