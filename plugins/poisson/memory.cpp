#include <poisson/memory.hpp>

#include <poisson/multigrid/storage.hpp>
#include <poisson/problem/storage.hpp>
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
  bool shares_host_memory;

  void run() const {
    // A device reduces each row into the arena, and no result is larger than 32 bytes.
    const Buffer<std::byte> row_results(arena, shares_host_memory ? 0 : 32 * region.height);
    const DeviceTensor source = copy_of(region.source, decomposition.source_rows);
    const DeviceTensor target = copy_of(region.target, decomposition.target_rows);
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

  /// The copy that Picture::load() makes, if kernels cannot read the picture where it is.
  [[nodiscard]] DeviceTensor copy_of(const Picture& picture, Interval rows) const {
    const Tensor part = picture.rows(rows);
    if (picture.loaded.view || (shares_host_memory && part.is_dense())) return {};
    return allocate_like(arena, part, part.dtype());
  }

  [[nodiscard]] Equation assemble_equation() const {
    Equation equation(arena, decomposition.shape);
    const ImportedPictures pictures(arena, decomposition.shape);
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
    if (!shares_host_memory) output.emplace(arena, output_bytes(region, decomposition));
    const ZeroMeanStorage u(arena, region, decomposition.shape);
  }
};

}  // namespace

Index output_bytes(const Region& region, const Decomposition& decomposition) {
  return decomposition.output_rows.size() * region.target.image.row_bytes();
}

void reserve_memory(Arena& arena, const Arguments& arguments, const Region& region,
                    const Decomposition& decomposition, bool shares_host_memory) {
  const Index bytes = arena.measure([&](Arena& measuring) {
    DryRun{measuring, arguments, region, decomposition, shares_host_memory}.run();
  });
  arena.reserve(bytes, shares_host_memory ? output_bytes(region, decomposition) : 0);
}

}  // namespace weft::poisson
