// The arrays that every method needs. The constructors only allocate, so that memory.cpp can
// measure them.
#pragma once

#include <poisson/box/checkerboard.hpp>
#include <poisson/problem/guidance.hpp>

namespace weft::poisson {

/// For each row of the box, the columns of a colour's grid that cover the unknowns and their
/// neighbours, in whole vectors.
std::vector<Interval> spans_of(const Region& region);

/// The executor's copies of the tables that a Domain loops over.
struct DomainStorage {
  DomainStorage(Arena& arena, const Region& region);

  Buffer<Interval> spans;
  Buffer<Islands::Run> island_runs;
};

/// (degree(p) + screening) u(p) - sum u(q) = f(p), as in problem.hpp. The degree is stored as 0
/// at known pixels.
struct Equation {
  Equation(Arena& arena, const GridShape& shape);

  Checkerboard<float> degree;
  Checkerboard<double> f;  ///< In grey levels, as u is.
  double screening = 0;
  Units units;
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
