#include <poisson/box/memory.hpp>

#include <poisson/box/storage.hpp>
#include <poisson/multigrid/storage.hpp>
#include <poisson/sweeps/storage.hpp>

#include <optional>

namespace weft::poisson {
namespace {

/// Creates and destroys the storage of a run in the order that the run does, and computes nothing.
struct DryRun {
  Arena& arena;
  const Arguments& arguments;
  const Region& region;
  const Decomposition& decomposition;
  bool imports_pictures;
  Index output_bytes;

  void run() const {
    const DomainStorage domain(arena, region);
    const Equation equation = assemble_equation();
    if (arguments.method == Method::multigrid) {
      multigrid();
    } else if (arguments.iterations) {
      counted_sweeps();
    } else {
      converging_sweeps();
    }
  }

  void multigrid() const {
    const MultigridStorage storage(arena, region, decomposition);
    publish();
  }

  void counted_sweeps() const {
    const Checkerboard<double> u = solution();
    sweeps();
    const MultigridStorage reference(arena, region, decomposition);
    compare_solutions();
    publish();
  }

  void converging_sweeps() const {
    const Checkerboard<double> u = solution();
    Checkerboard<double> exact;
    {
      const Equation equation = assemble_equation();
      const MultigridStorage reference(arena, region, decomposition);
      publish();
      exact = solution();
    }
    const Checkerboard<double> change = solution();
    compare_solutions();
    sweeps();
  }

  void sweeps() const {
    if (arguments.method == Method::grid) {
      sweeps_with<GridStorage>();
    } else if (decomposition.shape.channels == 1) {
      sweeps_with<EquStorage<1>>();
    } else {
      sweeps_with<EquStorage<4>>();
    }
  }

  template <class Storage>
  void sweeps_with() const {
    const Storage storage(arena, region, decomposition);
    publish();
  }

  [[nodiscard]] Equation assemble_equation() const {
    Equation equation(arena, decomposition.shape);
    if (imports_pictures) const ImportedPictures pictures(arena, decomposition.shape);
    return equation;
  }

  [[nodiscard]] Checkerboard<double> solution() const {
    return {arena, decomposition.shape, decomposition.shape.channels};
  }

  void compare_solutions() const {
    const ZeroMeanStorage first(arena, region, decomposition.shape);
    const ZeroMeanStorage second(arena, region, decomposition.shape);
  }

  /// The caller may ask for the output after any step.
  void publish() const {
    std::optional<Buffer<std::byte>> output;
    if (output_bytes > 0) output.emplace(arena, output_bytes);
    const ZeroMeanStorage u(arena, region, decomposition.shape);
  }
};

}  // namespace

void rehearse_box_solve(Arena& arena, const Arguments& arguments, const Problem& problem,
                        const Decomposition& decomposition, Index output_bytes) {
  DryRun{arena, arguments, problem.region, decomposition, !problem.field, output_bytes}.run();
}

}  // namespace weft::poisson
