// The arrays that every method needs. The constructors only allocate, so that memory.cpp can
// measure them.
#pragma once

#include <poisson/problem/checkerboard.hpp>
#include <poisson/problem/region.hpp>

namespace weft::poisson {

/// The executor's copies of the tables that a Domain loops over.
struct DomainStorage {
  DomainStorage(Arena& arena, const Region& region);

  Buffer<Interval> spans;
  Buffer<Islands::Run> island_runs;
};

/// (degree(p) + screening) u(p) - sum u(q) = f(p), as equation.hpp derives it.
struct Equation {
  Equation(Arena& arena, const GridShape& shape);

  Checkerboard<float> degree;
  Checkerboard<double> f;  ///< In grey levels, as u is.
  double screening = 0;

  /// One grey level in the target's units: 1 for integers, and the precision of floats.
  double level = 1;

  /// White in grey levels. For floats it is the largest value that the equation reads.
  double white = 1;
};

/// The source and the target as planes of floats, while the equation is assembled.
struct ImportedPictures {
  ImportedPictures(Arena& arena, const GridShape& shape);

  Checkerboard<float> source, target;
};

/// The arrays of a ZeroMeanSolution. They are empty if there are no islands.
struct ZeroMeanStorage {
  ZeroMeanStorage(Arena& arena, const Region& region, const GridShape& shape);

  Buffer<double> run_sums, island_means;
  Checkerboard<double> u;
};

}  // namespace weft::poisson
