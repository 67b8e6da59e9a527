// What the machine can do at best: the speed of its memory, and of its arithmetic.
#pragma once

#include <weft/tensor.hpp>

#include <functional>
#include <string>
#include <vector>

namespace weft::bench {

/// Does its work once, and returns the seconds that it took.
using Rival = std::function<double()>;

/// The contenders take turns, so that a slow spell of the machine affects all of them alike.
std::vector<double> medians_of(const std::vector<Rival>& rivals, int rounds);

/// Every way that this processor has to copy an aligned float32 array.
std::vector<Rival> copies(const Tensor& from, const Tensor& to, int threads);

/// A piece of work, with the bytes that it must read and write, and its arithmetic.
struct Counted {
  std::string name;
  double seconds, bytes, operations;
};

/// Measures the limits, and prints the time that each alone would leave the work.
void print_against_limits(const std::vector<Counted>& works, int threads);

}  // namespace weft::bench
