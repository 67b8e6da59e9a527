// Chooses how a problem is stored and solved, and reserves its memory before the work starts.
#pragma once

#include <poisson/lists/hierarchy.hpp>
#include <poisson/problem/decomposition.hpp>

#include <optional>

namespace weft::poisson {

/// All that depends only on the matrix, and so can be kept from frame to frame.
struct Plan {
  /// As in Hierarchy. With this one, the error is about 0.2 levels for each 200 levels by which the
  /// source and the target differ along the edge. It falls with the square of the distance.
  static constexpr Index usual_leaf_distance = 5;

  /// It takes coarse leaves at that distance if they save time.
  Plan(const Problem& problem, const Arguments& arguments, Communicator& communicator,
       Index leaf_distance);

  [[nodiscard]] bool suits(const Problem& problem) const;
  [[nodiscard]] bool has_coarse_leaves() const {
    return hierarchy && hierarchy->has_coarse_leaves();
  }

  /// The points that the solution is computed at.
  [[nodiscard]] Index nodes() const {
    return hierarchy ? hierarchy->solution_nodes().size() : region.unknowns.size();
  }

  /// The rows of the box, and some beyond it, that this rank reads.
  [[nodiscard]] Interval read_rows() const;

  /// The rows of the target that this rank returns.
  [[nodiscard]] Interval output_rows(const Problem& problem) const {
    return decomposition.output_rows(problem.edited().place.y);
  }
  [[nodiscard]] Index output_bytes(const Problem& problem) const {
    return output_rows(problem).size() * problem.edited().image.row_bytes();
  }

  /// Throws InputError if the run and its output do not fit.
  void reserve_memory(Arena& arena, const Problem& problem, const Arguments& arguments,
                      bool shares_host_memory) const;

  Region region;
  Decomposition decomposition;
  double screening;
  std::optional<Hierarchy> hierarchy;  ///< If the problem is stored in lists, and not over its box.
  double tolerance;                    ///< As in Iteration.
};

}  // namespace weft::poisson
